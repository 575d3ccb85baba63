#include "api/sampler.h"

namespace cruller::api {

Sampler::Sampler(Context& context, cl_ulong normalized, cl_ulong addressing, cl_ulong filter,
                 Properties<cl_sampler_properties> list)
    : _cl_sampler(&context), normalized_(normalized), addressing_(addressing), filter_(filter), list_(std::move(list)) {
  list_.allow_only({CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE},
                   CL_INVALID_VALUE);
  require(normalized <= CL_TRUE, CL_INVALID_VALUE, normalized, " is neither CL_TRUE nor CL_FALSE");
  require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE, addressing,
          " is not an addressing mode");
  require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE, filter, " is not a filter mode");
}

Answer Sampler::query(cl_sampler_info name) const {
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return host_references();
    case CL_SAMPLER_CONTEXT: return cl_context{&context()};
    case CL_SAMPLER_NORMALIZED_COORDS: return normalized_;
    case CL_SAMPLER_ADDRESSING_MODE: return addressing_;
    case CL_SAMPLER_FILTER_MODE: return filter_;
    case CL_SAMPLER_PROPERTIES: return list_.words();
    default: unknown_query(name);
  }
}

extern "C" {

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int* code) {
  return returning(context, code, [&] {
    return make_ref<Sampler>(checked(context), normalized, addressing, filter, Properties<cl_sampler_properties>());
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* properties, cl_int* code) {
  return returning(context, code, [&] {
    Context& owner = checked(context);
    const Properties list(properties, CL_INVALID_VALUE);
    return make_ref<Sampler>(owner, list.get(CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                             list.get(CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                             list.get(CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST), list);
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retain(sampler); }
cl_int clReleaseSampler(cl_sampler sampler) { return release(sampler); }

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t room, void* out, size_t* size) {
  return guarded(sampler, [&] { checked(sampler).query(name).deliver(room, out, size); });
}

}  // extern "C"
}  // namespace cruller::api
