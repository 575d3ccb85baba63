// sim_vulkan_host GROUPS SHADER.spv...: runs each compute shader on the Vulkan loader's first device, in GROUPS groups,
// and writes its output buffer to SHADER.spv.out. The bindings are:
//
//   0  4096 uints of input, each a hash of its index      2  a 32x32 RGBA8 storage image
//   1  4096 uints of output, zeroed                        3  the same image, with a bilinear sampler that repeats
//
// Each shader is dispatched twice, with the push constant 0 and then 1, so that it can read what it wrote.
#include <vulkan/vulkan.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <stdexcept>

#include "support/folders.h"

namespace {

constexpr uint32_t word_count = 4096;

void must(VkResult result, int line = __builtin_LINE()) {
  if (result != VK_SUCCESS)
    throw std::runtime_error("Vulkan error " + std::to_string(result) + " at line " + std::to_string(line));
}

/// Nothing is destroyed: the process is short.
class Host {
 public:
  Host() {
    const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance = nullptr;
    must(vkCreateInstance(&instance_info, nullptr, &instance));
    uint32_t count = 1;
    must(vkEnumeratePhysicalDevices(instance, &count, &physical_));
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const VkDeviceCreateInfo device{
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    must(vkCreateDevice(physical_, &device, nullptr, &device_));
    make_bindings();
  }

  std::string run(const std::string& spirv, uint32_t groups) {
    for (uint32_t i = 0; i < word_count; ++i) {
      words_[0][i] = i * 2654435761U ^ i >> 3;
      words_[1][i] = 0;
    }
    const auto shader = make(vkCreateShaderModule, {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                    .codeSize = spirv.size(),
                                                    .pCode = reinterpret_cast<const uint32_t*>(spirv.data())});
    const VkComputePipelineCreateInfo pipeline_info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader,
                  .pName = "main"},
        .layout = layout_};
    VkPipeline pipeline = nullptr;
    must(vkCreateComputePipelines(device_, nullptr, 1, &pipeline_info, nullptr, &pipeline));
    const VkCommandBufferAllocateInfo allocation{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = make(vkCreateCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
        .commandBufferCount = 1};
    VkCommandBuffer commands = nullptr;
    must(vkAllocateCommandBuffers(device_, &allocation, &commands));
    record(commands, pipeline, groups);
    VkQueue queue = nullptr;
    vkGetDeviceQueue(device_, 0, 0, &queue);
    const VkSubmitInfo submission{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    must(vkQueueSubmit(queue, 1, &submission, nullptr));
    must(vkQueueWaitIdle(queue));
    return {reinterpret_cast<const char*>(words_[1]), word_count * sizeof(uint32_t)};
  }

 private:
  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              const std::type_identity_t<Info>& info) {
    Handle handle{};
    must(create(device_, &info, nullptr, &handle));
    return handle;
  }

  VkDeviceMemory allocate() {
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(physical_, &properties);
    uint32_t type = 0;
    while (!(properties.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) ++type;
    return make(vkAllocateMemory,
                {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = 1 << 20, .memoryTypeIndex = type});
  }

  VkDescriptorImageInfo make_image() {
    image_ = make(vkCreateImage, {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .imageType = VK_IMAGE_TYPE_2D,
                                  .format = VK_FORMAT_R8G8B8A8_UNORM,
                                  .extent = {32, 32, 1},
                                  .mipLevels = 1,
                                  .arrayLayers = 1,
                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                  .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT});
    must(vkBindImageMemory(device_, image_, allocate(), 0));
    return {make(vkCreateSampler, {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                   .magFilter = VK_FILTER_LINEAR,
                                   .minFilter = VK_FILTER_LINEAR}),
            make(vkCreateImageView, {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image_,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = VK_FORMAT_R8G8B8A8_UNORM,
                                     .subresourceRange = whole_image}),
            VK_IMAGE_LAYOUT_GENERAL};
  }

  void make_bindings() {
    constexpr std::array types = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};
    std::array<VkDescriptorSetLayoutBinding, 4> bindings{};
    std::array<VkDescriptorPoolSize, 4> sizes{};
    for (uint32_t i = 0; i < 4; ++i) {
      bindings[i] = {i, types[i], 1, VK_SHADER_STAGE_COMPUTE_BIT};
      sizes[i] = {types[i], 1};
    }
    const auto set_layout =
        make(vkCreateDescriptorSetLayout, {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = 4,
                                           .pBindings = bindings.data()});
    const VkPushConstantRange constant{VK_SHADER_STAGE_COMPUTE_BIT, 0, 4};
    layout_ = make(vkCreatePipelineLayout, {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = 1,
                                            .pSetLayouts = &set_layout,
                                            .pushConstantRangeCount = 1,
                                            .pPushConstantRanges = &constant});
    const auto pool = make(vkCreateDescriptorPool, {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                    .maxSets = 1,
                                                    .poolSizeCount = 4,
                                                    .pPoolSizes = sizes.data()});
    const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                                 &set_layout};
    must(vkAllocateDescriptorSets(device_, &allocation, &set_));
    const VkDescriptorImageInfo image = make_image();
    for (uint32_t i = 0; i < 4; ++i) {
      VkDescriptorBufferInfo buffer{.range = VK_WHOLE_SIZE};
      if (i < 2) {
        buffer.buffer = make(vkCreateBuffer, {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                              .size = word_count * sizeof(uint32_t),
                                              .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT});
        VkDeviceMemory memory = allocate();
        must(vkBindBufferMemory(device_, buffer.buffer, memory, 0));
        must(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&words_[i])));
      }
      const VkWriteDescriptorSet write{
          VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set_, i, 0, 1, types[i], &image, &buffer};
      vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    }
  }

  void record(VkCommandBuffer commands, VkPipeline pipeline, uint32_t groups) {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    must(vkBeginCommandBuffer(commands, &begin));
    const VkImageMemoryBarrier transition{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .image = image_,
                                          .subresourceRange = whole_image};
    constexpr VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, all, all, 0, 0, nullptr, 0, nullptr, 1, &transition);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set_, 0, nullptr);
    for (uint32_t pass = 0; pass < 2; ++pass) {
      vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof pass, &pass);
      vkCmdDispatch(commands, groups, 1, 1);
      const VkMemoryBarrier visible{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                                    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_HOST_READ_BIT};
      vkCmdPipelineBarrier(commands, all, all | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &visible, 0, nullptr, 0, nullptr);
    }
    must(vkEndCommandBuffer(commands));
  }

  static constexpr VkImageSubresourceRange whole_image{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

  VkPhysicalDevice physical_ = nullptr;
  VkDevice device_ = nullptr;
  VkPipelineLayout layout_ = nullptr;
  VkDescriptorSet set_ = nullptr;
  VkImage image_ = nullptr;
  std::array<uint32_t*, 2> words_{};
};

}  // namespace

int main(int argc, char** argv) try {
  Host host;
  for (int i = 2; i < argc; ++i)
    std::ofstream(std::string(argv[i]) + ".out") << host.run(cruller::test::read_file(argv[i]), std::stoul(argv[1]));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sim_vulkan_host: %s\n", error.what());
  return 1;
}
