FROM debian:12
COPY . /opt/gpulab-source
RUN bash /opt/gpulab-source/install.sh /opt/gpulab
