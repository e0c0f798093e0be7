//! The names that GLSL ES 3.00 and WebGL forbid or predeclare (Rule 3.2).

use typeshade_emit::{Lexicon, Words, words};

pub(crate) static LEXICON: Lexicon = Lexicon {
    is_keyword: |name| name.len() > 1 && KEYWORDS.contains(name),
    is_reserved: |name| name.len() > 1 && (KEYWORDS.contains(name) || PREDECLARED.contains(name)),
    allows: |_, _| false,
    is_malformed,
};

/// WebGL2 allows 1,024 characters, and generated names add to the author's.
const LONGEST_NAME: usize = 768;

/// A leading `_` is kept for the names that the emitter makes up.
fn is_malformed(name: &str) -> bool {
    let is_claimed = || ["_", "gl_", "GL_", "webgl_"].iter().any(|start| name.starts_with(start));
    name.len() > LONGEST_NAME
        || name.bytes().any(|byte| byte == b'_')
            && name != "_fp64"
            && (is_claimed() || name.contains("__"))
}

/// Keywords and reserved words, with those of later versions that drivers refuse early. glslang
/// takes a field named `length` for the method of arrays.
static KEYWORDS: Words = Words::new(|| {
    words(
        "active asm atomic_uint attribute bool break buffer bvec2 bvec3 bvec4 case cast centroid
         class coherent common const continue default defined devicecoherent discard dmat2 dmat2x2
         dmat2x3 dmat2x4 dmat3 dmat3x2 dmat3x3 dmat3x4 dmat4 dmat4x2 dmat4x3 dmat4x4 do double
         dvec2 dvec3 dvec4 else enum extern external false filter fixed flat float for fvec2 fvec3
         fvec4 goto half highp hvec2 hvec3 hvec4 if iimage1D iimage1DArray iimage2D iimage2DArray
         iimage2DRect iimage3D iimageBuffer iimageCube iimageCubeArray image1D image1DArray
         image1DArrayShadow image1DShadow image2D image2DArray image2DArrayShadow image2DRect
         image2DShadow image3D imageBuffer imageCube imageCubeArray in inline inout input int
         interface invariant isampler1D isampler1DArray isampler2D isampler2DArray isampler2DMS
         isampler2DMSArray isampler2DRect isampler3D isamplerBuffer isamplerCube isamplerCubeArray
         itu_601 itu_601_full_range itu_709 ivec2 ivec3 ivec4 layout length long lowp mat2 mat2x2
         mat2x3 mat2x4 mat3 mat3x2 mat3x3 mat3x4 mat4 mat4x2 mat4x3 mat4x4 mediump namespace
         noinline nonprivate noperspective out output packed partition patch precise precision
         public queuefamilycoherent readonly resource restrict return sample sampler1D
         sampler1DArray sampler1DArrayShadow sampler1DShadow sampler2D sampler2DArray
         sampler2DArrayShadow sampler2DMS sampler2DMSArray sampler2DRect sampler2DRectShadow
         sampler2DShadow sampler3D sampler3DRect samplerBuffer samplerCube samplerCubeArray
         samplerCubeArrayShadow samplerCubeShadow samplerExternal2DY2YEXT samplerExternalOES
         samplerVideoWEBGL shadercallcoherent shared short sizeof smooth static struct
         subgroupcoherent subroutine superp switch template this true typedef uimage1D
         uimage1DArray uimage2D uimage2DArray uimage2DRect uimage3D uimageBuffer uimageCube
         uimageCubeArray uint uniform union unsigned usampler1D usampler1DArray usampler2D
         usampler2DArray usampler2DMS usampler2DMSArray usampler2DRect usampler3D usamplerBuffer
         usamplerCube usamplerCubeArray using uvec2 uvec3 uvec4 varying vec2 vec3 vec4 void
         volatile while workgroupcoherent writeonly yuvCscStandardEXT",
    )
});

/// `main` and the builtin functions, which GLSL ES 3.00 lets nobody overload, with those of
/// extensions that glslang always declares.
static PREDECLARED: Words = Words::new(|| {
    words(
        "abs absoluteDifference acos acosh addSaturate all any asin asinh atan atanh average
         averageRounded beginInvocationInterlockARB ceil clamp controlBarrier cos cosh
         countLeadingZeros countTrailingZeros cross dFdx dFdy debugPrintfEXT degrees determinant
         distance dot endInvocationInterlockARB equal exp exp2 faceforward floatBitsToInt
         floatBitsToUint floor fract fwidth greaterThan greaterThanEqual helperInvocationEXT
         imageLoad imageStore intBitsToFloat inverse inversesqrt isinf isnan lessThan lessThanEqual
         log log2 main matrixCompMult max min mix mod modf multiply32x16 normalize not notEqual
         outerProduct packHalf2x16 packSnorm2x16 packUnorm2x16 pow radians reflect refract round
         roundEven shadow2DEXT shadow2DProjEXT sign sin sinh smoothstep sqrt step subtractSaturate
         tan tanh texelFetch texelFetchOffset texture texture2DGradEXT texture2DLodEXT
         texture2DProjGradEXT texture2DProjLodEXT textureCubeGradEXT textureCubeLodEXT
         textureGather textureGatherOffset textureGatherOffsets textureGrad textureGradOffset
         textureLod textureLodOffset textureOffset textureProj textureProjGrad
         textureProjGradOffset textureProjLod textureProjLodOffset textureProjOffset textureSize
         transpose trunc uintBitsToFloat unpackHalf2x16 unpackSnorm2x16 unpackUnorm2x16",
    )
});
