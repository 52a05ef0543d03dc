#version 460
// A tensor is a descriptor, read and written at one coordinate for each dimension.
// run: --optimize
// check: decl_var uniform tensor<float, 2> source
// check: 32x2 $pair = @tensor_load ($source, ... (7.0)) (type=tensor<float, 2>, flag=true)
// check: $second = mov $pair.y
// check: $size = @tensor_size ($source) (type=tensor<float, 2>, base=1)
// check: @tensor_store (..., $size, $second)
#extension GL_ARM_tensors : require
layout(binding = 0) uniform tensorARM<float, 2> source;
layout(binding = 1) uniform tensorARM<float, 1> target;
void main() {
    float pair[2];
    tensorReadARM(source, uint[](1, 2), pair, gl_TensorOperandsOutOfBoundsValueARM, 7.0);
    tensorWriteARM(target, uint[](tensorSizeARM(source, 1)), pair[1]);
}
