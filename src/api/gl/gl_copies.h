// Moving a GL object's bytes, on a GlThread. Rows and slices have no gaps. Failures are thrown as ClError.
#pragma once

#include "api/gl/gl_shape.h"

namespace cruller::api {

void copy_from_gl(const Gl& gl, const GlName& object, const GlShape& shape, std::byte* bytes);
/// Other contexts see the bytes when it returns.
void copy_to_gl(const Gl& gl, const GlName& object, const GlShape& shape, const std::byte* bytes);

/// GLES reads only what it can draw to, and only in the formats that the driver likes.
bool can_copy_from_gl(const Gl& gl, const GlName& object, const GlShape& shape);

}  // namespace cruller::api
