#version 450
#extension GL_VENDOR_unknown : enable
