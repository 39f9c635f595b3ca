// from: 1.2
// has: OpRayQueryProceedKHR
#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Data { float t; };
void finish(rayQueryEXT query) { while (rayQueryProceedEXT(query)) rayQueryConfirmIntersectionEXT(query); }
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsNoneEXT, 0xFF, vec3(0), 0.0, vec3(1), 9.0);
    finish(query);
    if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT) t = rayQueryGetIntersectionTEXT(query, true);
}
