//! `EXT_meshopt_compression`, and `KHR_meshopt_compression`, which adds a version of the codec and a filter.

use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::schema::Meshopt;

/// The bytes of a compressed buffer view.
pub(super) fn decode(view: &Meshopt, packed: &[u8]) -> Result<Vec<u8>, String> {
    let (count, stride) = (view.count, view.byte_stride);
    match view.mode.as_str() {
        "ATTRIBUTES" if (4..=256).contains(&stride) && stride.is_multiple_of(4) => attributes(view, packed),
        "TRIANGLES" | "INDICES" if matches!(stride, 2 | 4) => {
            let mut indices = vec![0u32; count];
            match view.mode.as_str() {
                "INDICES" => indexcodec::decode_index_sequence(&mut indices, packed).map_err(damaged)?,
                _ if count.is_multiple_of(3) => {
                    indexcodec::decode_index_buffer(&mut indices, packed).map_err(damaged)?
                }
                _ => return Err(format!("{count} indices are not a whole number of triangles")),
            }
            Ok(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
        }
        mode => Err(format!("mode {mode:?} with a stride of {stride} is not valid")),
    }
}

fn attributes(view: &Meshopt, packed: &[u8]) -> Result<Vec<u8>, String> {
    let (count, stride) = (view.count, view.byte_stride);
    // Words, so that the filters find their data aligned.
    let mut words = vec![0u32; count * stride / 4];
    vertexcodec::decode_vertex_buffer(bytemuck::cast_slice_mut(&mut words), count, stride, packed).map_err(damaged)?;
    match (view.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(bytemuck::cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(bytemuck::cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => vertexfilter::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(bytemuck::cast_slice_mut(&mut words)),
        ("COLOR", 8) => vertexfilter::decode_filter_color16(bytemuck::cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(&mut words),
        (filter, _) => return Err(format!("filter {filter:?} with a stride of {stride} is not valid")),
    }
    Ok(bytemuck::cast_slice(&words).to_vec())
}

fn damaged(error: impl std::fmt::Debug) -> String {
    format!("the compressed data is damaged ({error:?})")
}
