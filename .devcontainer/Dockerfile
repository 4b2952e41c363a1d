FROM debian:13

COPY setup.sh /opt/gpulab/tools/setup.sh
RUN bash -c 'source /opt/gpulab/tools/setup.sh; install_kit_packages; install_packages clangd gdb git make sudo' \
    && useradd --create-home --shell /bin/bash student \
    && echo 'student ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/student
