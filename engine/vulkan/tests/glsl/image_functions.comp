#version 460
#include "case.glsl"

layout(binding = 3, rgba32f) coherent uniform image2D flat_image;
layout(binding = 4, r32i) coherent uniform iimage2DArray layers;
layout(binding = 5, r32ui) coherent uniform uimage3D volume;
layout(binding = 6, r32f) readonly uniform imageCube cube;
layout(binding = 7, r32ui) coherent uniform uimageBuffer texels;
layout(binding = 8, r32f) readonly uniform image1D line;

void main() {
    show(imageSize(flat_image)); show(imageSize(layers)); show(imageSize(cube)); show(imageSize(texels)); // = 4 4  4 4 2  4 4  4
    show(imageLoad(flat_image, V(ivec2(1, 2)))); show(imageLoad(line, V(3)).r); // = 21.0 1.0 2.0 0.0  3.0
    show(imageLoad(cube, V(ivec3(1, 2, 5)))); // = 521.0 0.0 0.0 1.0
    imageStore(flat_image, V(ivec2(1, 2)), vec4(5, 6, 7, 8));
    memoryBarrierImage();
    show(imageLoad(flat_image, ivec2(1, 2))); // = 5.0 6.0 7.0 8.0
    ivec3 at = V(ivec3(1, 0, 1));
    show(imageAtomicAdd(layers, at, -110)); show(imageAtomicMax(layers, at, 2)); show(imageAtomicMin(layers, at, -3)); // = 101 -9 2
    show(imageAtomicCompSwap(layers, at, 0, 1)); show(imageAtomicCompSwap(layers, at, -3, 4)); show(imageLoad(layers, at).r); // = -3 -3 4
    show(imageAtomicExchange(volume, at, 12u)); show(imageAtomicAnd(volume, at, 10u)); show(imageAtomicOr(volume, at, 3u)); // = 101u 12u 8u
    show(imageAtomicXor(volume, at, 1u)); show(imageAtomicMax(volume, at, 0xffffffffu)); show(imageLoad(volume, at).r); // = 11u 10u 0xffffffff
    show(imageAtomicAdd(texels, V(2), 5u)); show(imageLoad(texels, 2).r); // = 2u 7u
}
