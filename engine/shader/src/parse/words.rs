//! Tells keywords and built-in type names from other identifiers.

use spirv::ImageFormat;

use crate::Version;
use crate::check::{Checker, Storage};
use crate::extension::{Extension, Extensions};
use crate::ir::{Flags, ImageClass, ImageType, Type, TypeKind};
use crate::names::Symbol;
use crate::reflect::{Dimension, Precision, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Unclassified,
    /// Not an identifier at all.
    Other,
    Name,
    Reserved,
    Keyword(Keyword),
    Storage(Storage),
    Flag(Flags),
    Precision(Precision),
    Type(Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Layout,
    Struct,
    Precision,
    True,
    False,
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Break,
    Continue,
    Return,
    /// `discard` and its kin.
    Statement(spirv::Op),
}

pub(super) fn classify(symbol: Symbol, checker: &mut Checker<'_>) -> Word {
    let text = checker.names.text(symbol);
    if checker.is_toy && is_free_in_toys(text) {
        return Word::Name;
    }
    if let Some(word) = keyword(text, checker.version, checker.extensions) {
        return word;
    }
    let (word, needs) = match extension_word(text) {
        Some(found) => found,
        None => match image_type(text) {
            Some((image, needs)) => (Word::Type(checker.module.types.intern(TypeKind::Image(image))), needs),
            None => return Word::Name,
        },
    };
    let word = match word {
        Word::Unclassified => Word::Type(checker.module.types.intern(opaque_type(text))),
        word => word,
    };
    if checker.extensions.allows(needs) { word } else { Word::Name }
}

/// The words that later versions took, and that code for GLSL ES 3.00 uses as names.
fn is_free_in_toys(text: &str) -> bool {
    matches!(text, "buffer" | "shared" | "precise" | "sample" | "patch" | "sampler" | "samplerShadow")
        || text.starts_with("dmat")
        || image_type(text).is_some_and(|(image, _)| image.class != ImageClass::Combined)
}

/// Whether any version or extension keeps the word from being a name. Other compilers know a few more.
pub(crate) fn is_reserved(text: &str) -> bool {
    keyword(text, Version::LATEST, Extensions::NONE).is_some()
        || extension_word(text).is_some()
        || image_type(text).is_some()
        || matches!(text, "VULKAN" | "defined" | "packed" | "nontemporal" | "samplerExternalOES" | "pervertexNV")
}

fn keyword(text: &str, version: Version, extensions: Extensions) -> Option<Word> {
    let since = |number: u16, extension: Extension| {
        version.is_es() || version.number >= number || extensions.contains(extension)
    };
    Some(match text {
        "void" => Word::Type(Type::VOID),
        "layout" => Word::Keyword(Keyword::Layout),
        "struct" => Word::Keyword(Keyword::Struct),
        "precision" => Word::Keyword(Keyword::Precision),
        "true" => Word::Keyword(Keyword::True),
        "false" => Word::Keyword(Keyword::False),
        "if" => Word::Keyword(Keyword::If),
        "else" => Word::Keyword(Keyword::Else),
        "for" => Word::Keyword(Keyword::For),
        "while" => Word::Keyword(Keyword::While),
        "do" => Word::Keyword(Keyword::Do),
        "switch" => Word::Keyword(Keyword::Switch),
        "case" => Word::Keyword(Keyword::Case),
        "default" => Word::Keyword(Keyword::Default),
        "break" => Word::Keyword(Keyword::Break),
        "continue" => Word::Keyword(Keyword::Continue),
        "return" => Word::Keyword(Keyword::Return),
        "discard" => Word::Keyword(Keyword::Statement(spirv::Op::Kill)),
        "in" => Word::Storage(Storage::In),
        "out" => Word::Storage(Storage::Out),
        "inout" => Word::Storage(Storage::InOut),
        "uniform" => Word::Storage(Storage::Uniform),
        "shared" => Word::Storage(Storage::Shared),
        "buffer" if since(430, Extension::ArbShaderStorageBufferObject) => Word::Storage(Storage::Buffer),
        "attribute" => Word::Storage(Storage::Attribute),
        "varying" => Word::Storage(Storage::Varying),
        "const" => Word::Flag(Flags::CONST),
        "flat" => Word::Flag(Flags::FLAT),
        "smooth" => Word::Flag(Flags::SMOOTH),
        "noperspective" => Word::Flag(Flags::NOPERSPECTIVE),
        "centroid" => Word::Flag(Flags::CENTROID),
        "sample" if since(400, Extension::ArbGpuShader5) => Word::Flag(Flags::SAMPLE),
        "patch" if since(400, Extension::ArbTessellationShader) => Word::Flag(Flags::PATCH),
        "precise" if since(400, Extension::ArbGpuShader5) => Word::Flag(Flags::PRECISE),
        "invariant" => Word::Flag(Flags::INVARIANT),
        "readonly" => Word::Flag(Flags::READONLY),
        "writeonly" => Word::Flag(Flags::WRITEONLY),
        "restrict" => Word::Flag(Flags::RESTRICT),
        "volatile" => Word::Flag(Flags::VOLATILE),
        "coherent" => Word::Flag(Flags::COHERENT),
        "lowp" => Word::Precision(Precision::Low),
        "mediump" => Word::Precision(Precision::Medium),
        "highp" => Word::Precision(Precision::High),
        "resource" if version.number < 420 && !version.is_es() => return None,
        "common" | "partition" | "active" | "asm" | "class" | "union" | "enum" | "typedef" | "template" | "this"
        | "resource" | "goto" | "inline" | "noinline" | "public" | "static" | "extern" | "external" | "interface"
        | "long" | "short" | "half" | "fixed" | "unsigned" | "superp" | "input" | "output" | "hvec2" | "hvec3"
        | "hvec4" | "fvec2" | "fvec3" | "fvec4" | "filter" | "sizeof" | "cast" | "namespace" | "using"
        | "sampler3DRect" | "subroutine" | "atomic_uint" => Word::Reserved,
        _ => return None,
    })
}

/// The words that may need an extension. An opaque type comes as `Unclassified`.
fn extension_word(text: &str) -> Option<(Word, Extensions)> {
    use Extension::*;
    let scoped = |flag| (Word::Flag(flag), KhrMemoryScopeSemantics);
    let ray = |storage| (Word::Storage(storage), ExtRayTracing);
    let statement = |op| Word::Keyword(Keyword::Statement(op));
    let (word, extension) = match text {
        "sampler" | "samplerShadow" => return Some((Word::Unclassified, Extensions::NONE)),
        "accelerationStructureEXT" => return Some((Word::Unclassified, Extensions::of(&[ExtRayTracing, ExtRayQuery]))),
        "rayQueryEXT" => (Word::Unclassified, ExtRayQuery),
        "devicecoherent" => scoped(Flags::DEVICE_COHERENT),
        "queuefamilycoherent" => scoped(Flags::QUEUE_FAMILY_COHERENT),
        "workgroupcoherent" => scoped(Flags::WORKGROUP_COHERENT),
        "subgroupcoherent" => scoped(Flags::SUBGROUP_COHERENT),
        "shadercallcoherent" => scoped(Flags::SHADER_CALL_COHERENT),
        "nonprivate" => scoped(Flags::NONPRIVATE),
        "nonuniformEXT" => (Word::Flag(Flags::NONUNIFORM), ExtNonuniformQualifier),
        "perprimitiveEXT" => (Word::Flag(Flags::PER_PRIMITIVE), ExtMeshShader),
        "pervertexEXT" => (Word::Flag(Flags::PER_VERTEX), ExtFragmentShaderBarycentric),
        "taskPayloadSharedEXT" => (Word::Storage(Storage::TaskPayload), ExtMeshShader),
        "rayPayloadEXT" => ray(Storage::RayPayload),
        "rayPayloadInEXT" => ray(Storage::RayPayloadIn),
        "hitAttributeEXT" => ray(Storage::HitAttribute),
        "callableDataEXT" => ray(Storage::CallableData),
        "callableDataInEXT" => ray(Storage::CallableDataIn),
        "ignoreIntersectionEXT" => (statement(spirv::Op::IgnoreIntersectionKHR), ExtRayTracing),
        "terminateRayEXT" => (statement(spirv::Op::TerminateRayKHR), ExtRayTracing),
        "demote" => (statement(spirv::Op::DemoteToHelperInvocation), ExtDemoteToHelperInvocation),
        "terminateInvocation" => (statement(spirv::Op::TerminateInvocation), ExtTerminateInvocation),
        _ => return numeric_type(text).map(|(ty, needs)| (Word::Type(ty), needs)),
    };
    Some((word, Extensions::of(&[extension])))
}

/// The extensions of which one would make this identifier a keyword or type.
pub(super) fn missing_extensions(text: &str) -> Option<Extensions> {
    extension_word(text).map(|found| found.1).or_else(|| image_type(text).map(|found| found.1))
}

fn opaque_type(text: &str) -> TypeKind {
    match text {
        "accelerationStructureEXT" => TypeKind::AccelerationStructure,
        "rayQueryEXT" => TypeKind::RayQuery,
        _ => TypeKind::Sampler { shadow: text == "samplerShadow" },
    }
}

fn numeric_type(text: &str) -> Option<(Type, Extensions)> {
    let size = |digit: u8| matches!(digit, b'2'..=b'4').then(|| u32::from(digit - b'0'));
    let (prefix, columns, rows) = match *text.as_bytes() {
        [ref prefix @ .., b'v', b'e', b'c', rows] => (prefix, 1, size(rows)?),
        [ref prefix @ .., b'm', b'a', b't', both] => (prefix, size(both)?, size(both)?),
        [ref prefix @ .., b'm', b'a', b't', columns, b'x', rows] => (prefix, size(columns)?, size(rows)?),
        _ => (text.as_bytes(), 1, 1),
    };
    let usual = |scalar| (scalar, Extensions::NONE);
    let sized = |scalar| (scalar, Extensions::declaring(scalar));
    let (scalar, needs) = match (prefix, rows > 1) {
        (b"float", false) | (b"", true) => usual(Scalar::F32),
        (b"int", false) | (b"i", true) => usual(Scalar::I32),
        (b"uint", false) | (b"u", true) => usual(Scalar::U32),
        (b"bool", false) | (b"b", true) => usual(Scalar::Bool),
        (b"double", false) | (b"d", true) => usual(Scalar::F64),
        (b"int8_t", false) | (b"i8", true) => sized(Scalar::I8),
        (b"uint8_t", false) | (b"u8", true) => sized(Scalar::U8),
        (b"int16_t", false) | (b"i16", true) => sized(Scalar::I16),
        (b"uint16_t", false) | (b"u16", true) => sized(Scalar::U16),
        (b"int32_t", false) | (b"i32", true) => sized(Scalar::I32),
        (b"uint32_t", false) | (b"u32", true) => sized(Scalar::U32),
        (b"int64_t", false) | (b"i64", true) => sized(Scalar::I64),
        (b"uint64_t", false) | (b"u64", true) => sized(Scalar::U64),
        (b"float16_t", false) | (b"f16", true) => sized(Scalar::F16),
        (b"float32_t", false) | (b"f32", true) => sized(Scalar::F32),
        (b"float64_t", false) | (b"f64", true) => sized(Scalar::F64),
        _ => return None,
    };
    (columns == 1 || scalar.is_float()).then_some((Type::matrix(scalar, columns, rows), needs))
}

fn image_type(text: &str) -> Option<(ImageType, Extensions)> {
    const PREFIXES: [(&str, Scalar); 5] =
        [("", Scalar::F32), ("i", Scalar::I32), ("u", Scalar::U32), ("i64", Scalar::I64), ("u64", Scalar::U64)];
    const CLASSES: [(&str, ImageClass); 4] = [
        ("sampler", ImageClass::Combined),
        ("texture", ImageClass::Texture),
        ("image", ImageClass::Storage),
        ("subpass", ImageClass::Storage),
    ];
    const DIMENSIONS: [(&str, Dimension); 7] = [
        ("2DRect", Dimension::Rectangle),
        ("2D", Dimension::D2),
        ("1D", Dimension::D1),
        ("3D", Dimension::D3),
        ("Cube", Dimension::Cube),
        ("Buffer", Dimension::Buffer),
        ("Input", Dimension::Subpass),
    ];
    if text.len() < "image2D".len() || !matches!(text.as_bytes()[0], b's' | b't' | b'i' | b'u') {
        return None;
    }
    let (scalar, class_name, class, rest) = PREFIXES.iter().find_map(|&(prefix, scalar)| {
        let rest = text.strip_prefix(prefix)?;
        CLASSES.iter().find_map(|&(name, class)| Some((scalar, name, class, rest.strip_prefix(name)?)))
    })?;
    let (dimension, mut rest) = DIMENSIONS.iter().find_map(|&(name, it)| Some((it, rest.strip_prefix(name)?)))?;
    let [multisampled, arrayed, shadow] =
        ["MS", "Array", "Shadow"].map(|suffix| rest.strip_prefix(suffix).map(|after| rest = after).is_some());
    let wide = scalar.size() == 8;
    let exists = rest.is_empty()
        && (class_name == "subpass") == (dimension == Dimension::Subpass)
        && (!wide || class_name == "image")
        && (!multisampled || matches!(dimension, Dimension::D2 | Dimension::Subpass) && !shadow)
        && (!arrayed || matches!(dimension, Dimension::D1 | Dimension::D2 | Dimension::Cube))
        && (!shadow || text.starts_with("sampler") && !matches!(dimension, Dimension::D3 | Dimension::Buffer));
    let image = ImageType { class, scalar, dimension, arrayed, multisampled, shadow, format: ImageFormat::Unknown };
    exists.then_some((image, if wide { Extensions::of(&[Extension::ExtShaderImageInt64]) } else { Extensions::NONE }))
}

/// The everyday type names, to suggest for a misspelt one.
pub(crate) fn builtin_type_names() -> impl Iterator<Item = &'static str> {
    "void bool int uint float double vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 dvec2 dvec3 \
     dvec4 mat2 mat3 mat4 sampler sampler2D sampler3D samplerCube sampler2DArray sampler2DShadow texture2D image2D"
        .split(' ')
}
