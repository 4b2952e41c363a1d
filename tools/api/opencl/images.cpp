// Making images. An image is a buffer, and a layout of its pixels.
#include "api/opencl/memory.h"

namespace gpulab::opencl {
namespace {

struct Counted {
    cl_uint name;
    std::size_t count;
};

/// With their channels. Those of CL_RGB are packed into one.
constexpr Counted channelOrders[] = {
    {CL_R, 1},    {CL_A, 1},    {CL_RG, 2},        {CL_RA, 2},        {CL_RGBA, 4},
    {CL_BGRA, 4}, {CL_ARGB, 4}, {CL_INTENSITY, 1}, {CL_LUMINANCE, 1}, {CL_RGB, 1}};

/// With their bytes.
constexpr Counted channelTypes[] = {
    {CL_SNORM_INT8, 1},      {CL_SNORM_INT16, 2},     {CL_UNORM_INT8, 1},
    {CL_UNORM_INT16, 2},     {CL_SIGNED_INT8, 1},     {CL_SIGNED_INT16, 2},
    {CL_SIGNED_INT32, 4},    {CL_UNSIGNED_INT8, 1},   {CL_UNSIGNED_INT16, 2},
    {CL_UNSIGNED_INT32, 4},  {CL_HALF_FLOAT, 2},      {CL_FLOAT, 4},
    {CL_UNORM_SHORT_565, 2}, {CL_UNORM_SHORT_555, 2}, {CL_UNORM_INT_101010, 4}};

bool goTogether(const Counted& order, const Counted& type) {
    const bool packed = type.name >= CL_UNORM_SHORT_565 && type.name <= CL_UNORM_INT_101010;
    if (packed || order.name == CL_RGB) {
        return packed && order.name == CL_RGB;
    }
    if (order.name == CL_BGRA || order.name == CL_ARGB) {
        return type.count == 1;
    }
    const bool integer = type.name >= CL_SIGNED_INT8 && type.name <= CL_UNSIGNED_INT32;
    return !integer || (order.name != CL_INTENSITY && order.name != CL_LUMINANCE);
}

std::size_t pixelBytesOf(const cl_image_format* format) {
    require(format != nullptr && format->image_channel_order >= CL_R &&
                format->image_channel_order <= CL_ABGR &&
                format->image_channel_data_type >= CL_SNORM_INT8 &&
                format->image_channel_data_type <= CL_UNORM_INT_101010_2,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    const auto* order =
        std::ranges::find(channelOrders, format->image_channel_order, &Counted::name);
    const auto* type =
        std::ranges::find(channelTypes, format->image_channel_data_type, &Counted::name);
    require(order != std::end(channelOrders) && type != std::end(channelTypes),
            CL_IMAGE_FORMAT_NOT_SUPPORTED, "clGetSupportedImageFormats lists the formats");
    require(goTogether(*order, *type), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "that channel order does not go with that type");
    return order->count * type->count;
}

bool isImageType(cl_mem_object_type type) {
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

bool hasHeight(cl_mem_object_type type) {
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE3D;
}

bool hasLayers(cl_mem_object_type type) {
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

/// The pitches are those of the host's data, so that a mapping can lie in it.
ImageLayout layoutOf(const cl_image_format& format, const cl_image_desc& asked,
                     std::size_t pixelBytes, bool fromHost) {
    const cl_mem_object_type type = asked.image_type;
    ImageLayout image{type, format.image_channel_order, format.image_channel_data_type,
                      asked.image_width};
    image.height = hasHeight(type) ? asked.image_height : 1;
    image.depth = type == CL_MEM_OBJECT_IMAGE3D ? asked.image_depth : 1;
    image.layers = hasLayers(type) ? asked.image_array_size : 1;
    const std::size_t maxWidth =
        type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? maxImageBufferPixels : maxImageSide;
    if (image.width - 1 >= maxWidth || image.height - 1 >= maxImageSide ||
        image.depth * image.layers - 1 >= maxImageDepth) {
        fail(CL_INVALID_IMAGE_SIZE,
             fmt::format("it asks for {}x{}x{} pixels, and an image has 1x1x1 to {}x{}x{}",
                         image.width, image.height, image.depth * image.layers, maxWidth,
                         maxImageSide, maxImageDepth));
    }
    const std::size_t slicePitch = hasSlices(type) ? asked.image_slice_pitch : 0;
    image.rowPitch = asked.image_row_pitch != 0 ? asked.image_row_pitch : image.width * pixelBytes;
    const std::uint64_t sliceBytes = cappedProduct(image.rowPitch, image.height);
    image.slicePitch = slicePitch != 0 ? slicePitch : sliceBytes;
    require(fromHost || (asked.image_row_pitch == 0 && slicePitch == 0),
            CL_INVALID_IMAGE_DESCRIPTOR, "the pitches must be 0 when there is no host pointer");
    require(image.rowPitch >= image.width * pixelBytes && image.rowPitch % pixelBytes == 0 &&
                image.slicePitch >= sliceBytes && image.slicePitch % image.rowPitch == 0,
            CL_INVALID_IMAGE_DESCRIPTOR,
            "a pitch is too small, or is no whole number of pixels or rows (pitches count bytes)");
    return image;
}

cl_mem createImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                   const cl_image_desc* asked, void* host) {
    const auto image = std::make_shared<Memory>();
    image->context = objectOf<Context>(context);
    checkMemoryFlags(flags);
    image->pixelBytes = pixelBytesOf(format);
    require(asked != nullptr && isImageType(asked->image_type) && asked->num_mip_levels == 0 &&
                asked->num_samples == 0 &&
                (asked->buffer != nullptr) == (asked->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER),
            CL_INVALID_IMAGE_DESCRIPTOR);
    image->image = layoutOf(*format, *asked, image->pixelBytes, host != nullptr);
    image->bytes =
        cappedProduct(image->image->slicePitch, image->image->depth * image->image->layers);
    if (asked->buffer != nullptr) {
        const auto buffer = objectOf<Memory>(asked->buffer);
        require(!buffer->image && image->bytes <= buffer->bytes, CL_INVALID_IMAGE_DESCRIPTOR,
                "the buffer is smaller than the image");
        shareStorage(*image, buffer, flags);
    } else {
        require(image->bytes <= maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
                "the image is larger than CL_DEVICE_MAX_MEM_ALLOC_SIZE");
        allocate(*image, flags, host);
    }
    return publish(image);
}

cl_mem createImage3d(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     std::size_t width, std::size_t height, std::size_t depth, std::size_t rowPitch,
                     std::size_t slicePitch, void* host) {
    const cl_image_desc asked{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, rowPitch, slicePitch};
    return createImage(context, flags, format, &asked, host);
}

cl_mem createImage2d(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     std::size_t width, std::size_t height, std::size_t rowPitch, void* host) {
    const cl_image_desc asked{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, rowPitch};
    return createImage(context, flags, format, &asked, host);
}

void getImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type imageType,
                     cl_uint room, cl_image_format* formats, cl_uint* countOut) {
    objectOf<Context>(context);
    checkMemoryFlags(flags);
    require(isImageType(imageType) && (formats == nullptr || room > 0), CL_INVALID_VALUE);
    cl_uint count = 0;
    for (const Counted& order : channelOrders) {
        for (const Counted& type : channelTypes) {
            if (!goTogether(order, type)) {
                continue;
            }
            if (formats != nullptr && count < room) {
                formats[count] = {order.name, type.name};
            }
            ++count;
        }
    }
    giveBack(countOut, count);
}

Answer imageInfo(cl_mem handle, cl_image_info name) {
    const auto memory = objectOf<Memory>(handle);
    require(memory->image.has_value(), CL_INVALID_MEM_OBJECT, "it was given a buffer for an image");
    const ImageLayout& image = *memory->image;
    switch (name) {
    case CL_IMAGE_FORMAT:
        return answer<cl_image_format>({image.channelOrder, image.channelType});
    case CL_IMAGE_ELEMENT_SIZE:
        return answer<std::size_t>(memory->pixelBytes);
    case CL_IMAGE_ROW_PITCH:
        return answer<std::size_t>(image.rowPitch);
    case CL_IMAGE_SLICE_PITCH:
        return answer<std::size_t>(hasSlices(image.type) ? image.slicePitch : 0);
    case CL_IMAGE_WIDTH:
        return answer<std::size_t>(image.width);
    case CL_IMAGE_HEIGHT:
        return answer<std::size_t>(hasHeight(image.type) ? image.height : 0);
    case CL_IMAGE_DEPTH:
        return answer<std::size_t>(image.type == CL_MEM_OBJECT_IMAGE3D ? image.depth : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return answer<std::size_t>(hasLayers(image.type) ? image.layers : 0);
    case CL_IMAGE_BUFFER:
        return answer<cl_mem>(handleOf(memory->parent));
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
        return answer<cl_uint>(0);
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

} // namespace

bool hasSlices(cl_mem_object_type type) {
    return hasLayers(type) || type == CL_MEM_OBJECT_IMAGE3D;
}

Part imagePart(const Queue& queue, cl_mem handle, const std::size_t* origin,
               const std::size_t* size) {
    const auto memory = memoryFor(queue, handle);
    require(memory->image.has_value(), CL_INVALID_MEM_OBJECT, "it was given a buffer for an image");
    require(origin != nullptr && size != nullptr, CL_INVALID_VALUE,
            "the origin or the region is null");
    const ImageLayout& image = *memory->image;
    // The layers of an array of rows are its second dimension.
    const bool rowArray = image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const Size3 whole = rowArray ? Size3{image.width, image.layers, 1}
                                 : Size3{image.width, image.height, image.depth * image.layers};
    for (std::size_t d = 0; d < 3; ++d) {
        if (size[d] == 0 || cappedSum(origin[d], size[d]) > whole[d]) {
            fail(CL_INVALID_VALUE,
                 fmt::format("it asks for {}x{}x{} pixels at ({},{},{}) of an image of {}x{}x{}",
                             size[0], size[1], size[2], origin[0], origin[1], origin[2], whole.x,
                             whole.y, whole.z));
        }
    }
    const std::uint64_t rowPitch = rowArray ? image.slicePitch : image.rowPitch;
    const std::uint64_t offset =
        origin[0] * memory->pixelBytes + origin[1] * rowPitch + origin[2] * image.slicePitch;
    return {memory,
            {memory->offset + offset, size[0] * memory->pixelBytes, size[1], size[2], rowPitch,
             image.slicePitch}};
}

void addImageCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clCreateImage, createImage);
    GPULAB_ENTRY(clCreateImage2D, createImage2d);
    GPULAB_ENTRY(clCreateImage3D, createImage3d);
    GPULAB_ENTRY(clGetSupportedImageFormats, getImageFormats);
    GPULAB_ENTRY(clGetImageInfo, imageInfo);
}

} // namespace gpulab::opencl
