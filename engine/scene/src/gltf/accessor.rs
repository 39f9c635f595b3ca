//! Turning buffer views and accessors into numbers, with every size checked before it is allocated.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Place, schema};
use crate::error::Result;

/// A file's binary data.
pub(super) struct Data<'a> {
    root: &'a schema::Root,
    views: Vec<Cow<'a, [u8]>>,
    limit: usize,
    spent: AtomicUsize,
}

/// An accessor's numbers: `width` for each element in turn.
#[derive(Default)]
pub(super) struct Numbers<T> {
    pub values: Vec<T>,
    pub width: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub(super) fn new(code: u32, place: Place) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return place.key("componentType").fault(format_args!("{code} is not a component type")),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    /// A double holds every component type exactly.
    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => bytes[0].cast_signed().into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }

    /// Maps an integer's range to 0 to 1, or to -1 to 1.
    pub(super) fn normalize(self, value: f32) -> f32 {
        match self {
            Self::I8 => (value / 127.0).max(-1.0),
            Self::U8 => value / 255.0,
            Self::I16 => (value / 32767.0).max(-1.0),
            Self::U16 => value / 65535.0,
            Self::U32 | Self::F32 => value,
        }
    }
}

impl<'a> Data<'a> {
    pub(super) fn new(root: &'a schema::Root, buffers: &'a [Cow<[u8]>], limit: Option<usize>) -> Result<Self> {
        let stored: usize = buffers.iter().map(|buffer| buffer.len()).sum();
        let limit = limit.unwrap_or(stored.saturating_mul(256).saturating_add(256 << 20));
        let mut data = Self { root, views: Vec::new(), limit, spent: AtomicUsize::new(0) };
        for (index, view) in root.buffer_views.iter().enumerate() {
            let place = Place::Root("bufferViews");
            let place = place.index(index);
            let bytes = match &view.extensions.meshopt {
                Some(packed) => {
                    let place = place.key("extensions.EXT_meshopt_compression");
                    let bytes = slice(buffers, packed.buffer, packed.byte_offset, packed.byte_length, place)?;
                    data.reserve(packed.count, packed.byte_stride, place)?;
                    let decoded = crate::error::guarded(|| super::meshopt::decode(packed, bytes));
                    Cow::Owned(decoded.or_else(|cause| place.fault(cause))?)
                }
                None => Cow::Borrowed(slice(buffers, view.buffer, view.byte_offset, view.byte_length, place)?),
            };
            data.views.push(bytes);
        }
        Ok(data)
    }

    /// Counts `count` items of `size` bytes against the limit, before they are allocated.
    pub(super) fn reserve(&self, count: usize, size: usize, place: Place) -> Result<()> {
        let add = |spent: usize| spent.checked_add(count.checked_mul(size)?).filter(|&total| total <= self.limit);
        match self.spent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add) {
            Ok(_) => Ok(()),
            Err(_) => place.fault(format_args!(
                "{count} elements take the decoded data past the limit of {} MiB for this file",
                self.limit >> 20
            )),
        }
    }

    /// The bytes of the view that `place.bufferView` names.
    pub(super) fn view(&self, index: Option<usize>, place: Place) -> Result<&[u8]> {
        Ok(place.key("bufferView").follow(index, &self.views, "buffer views")?.1)
    }

    /// The accessor that `user` names, as floats. Its elements must have one of `widths` components.
    pub(super) fn floats(&self, index: Option<usize>, widths: &[usize], user: Place) -> Result<Numbers<f32>> {
        self.read(
            index,
            widths,
            user,
            |value, component, normalized| {
                if normalized { component.normalize(value as f32) } else { value as f32 }
            },
        )
    }

    /// The accessor that `user` names, as vectors of `N` floats.
    pub(super) fn vectors<T: From<[f32; N]>, const N: usize>(&self, index: usize, user: Place) -> Result<Vec<T>> {
        Ok(self.floats(Some(index), &[N], user)?.into_vectors())
    }

    /// The accessor that `user` names, as indices.
    pub(super) fn indices(&self, index: usize, user: Place) -> Result<Vec<u32>> {
        let (_, accessor) = user.follow(index, &self.root.accessors, "accessors")?;
        if !Component::new(accessor.component_type, Place::Root("accessors").index(index))?.is_unsigned() {
            return user.fault(format_args!("accessor {index} must hold unsigned integers"));
        }
        Ok(self.read(Some(index), &[1], user, |value, _, _| value as u32)?.values)
    }

    fn read<T: Copy + Default>(
        &self,
        index: Option<usize>,
        widths: &[usize],
        user: Place,
        convert: impl Fn(f64, Component, bool) -> T,
    ) -> Result<Numbers<T>> {
        const TYPES: [(&str, usize); 5] = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let (index, accessor) = user.follow(index, &self.root.accessors, "accessors")?;
        let place = Place::Root("accessors");
        let place = place.index(index);
        let allowed = || TYPES.iter().filter(|(_, width)| widths.contains(width));
        let Some(&(_, width)) = allowed().find(|(name, _)| *name == accessor.r#type) else {
            let names = allowed().map(|(name, _)| *name).collect::<Vec<_>>().join(" or ");
            return user.fault(format_args!("accessor {index} has type {:?}, but {names} is needed", accessor.r#type));
        };
        let component = Component::new(accessor.component_type, place)?;
        let size = component.size() * width;
        let decode = |element: &[u8], into: &mut [T]| {
            for (bytes, value) in element.chunks_exact(component.size()).zip(into) {
                *value = convert(component.read(bytes), component, accessor.normalized);
            }
        };

        let stored = accessor.buffer_view.map(|view| {
            let stride =
                self.root.buffer_views.get(view).and_then(|view| view.byte_stride).filter(|&stride| stride > 0);
            self.elements(Some(view), accessor.byte_offset, accessor.count, size, stride.unwrap_or(size), place)
        });
        let stored = stored.transpose()?;
        self.reserve(accessor.count, width * size_of::<T>(), place)?;
        let mut values = vec![T::default(); accessor.count * width];
        for (element, into) in stored.into_iter().flatten().zip(values.chunks_exact_mut(width)) {
            decode(element, into);
        }

        if let Some(sparse) = &accessor.sparse {
            let (at_indices, at_values) = (place.key("sparse.indices"), place.key("sparse.values"));
            let kind = Component::new(sparse.indices.component_type, at_indices)?;
            let packed = |part: &schema::SparsePart, size, place| {
                self.elements(part.buffer_view, part.byte_offset, sparse.count, size, size, place)
            };
            let targets = packed(&sparse.indices, kind.size(), at_indices)?;
            for (target, element) in targets.zip(packed(&sparse.values, size, at_values)?) {
                let (target, count) = (kind.read(target), accessor.count);
                if !(0.0..count as f64).contains(&target) {
                    return at_indices
                        .fault(format_args!("index {target} is out of range: there are {count} elements"));
                }
                decode(element, &mut values[target as usize * width..][..width]);
            }
        }
        Ok(Numbers { values, width })
    }

    /// `count` elements of `size` bytes, `stride` apart.
    fn elements(
        &self,
        view: Option<usize>,
        offset: usize,
        count: usize,
        size: usize,
        stride: usize,
        place: Place,
    ) -> Result<impl Iterator<Item = &[u8]> + use<'_>> {
        let bytes = self.view(view, place)?;
        if stride < size {
            return place.fault(format_args!("its elements of {size} bytes do not fit the view's stride of {stride}"));
        }
        let end = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let Some(bytes) = bytes.get(offset..offset.saturating_add(end)) else {
            let length = bytes.len();
            return place.fault(format_args!("{count} elements from byte {offset} run past the view's {length} bytes"));
        };
        Ok(bytes.chunks(stride).map(move |element| &element[..size]))
    }
}

impl Numbers<f32> {
    pub(super) fn into_vectors<T: From<[f32; N]>, const N: usize>(self) -> Vec<T> {
        self.values.as_chunks::<N>().0.iter().map(|&element| element.into()).collect()
    }
}

fn slice<'a>(
    buffers: &'a [Cow<[u8]>],
    index: Option<usize>,
    start: usize,
    length: usize,
    place: Place,
) -> Result<&'a [u8]> {
    let (index, buffer) = place.key("buffer").follow(index, buffers, "buffers")?;
    match buffer.get(start..start.saturating_add(length)) {
        Some(bytes) => Ok(bytes),
        None => place.fault(format_args!(
            "{length} bytes from byte {start} run past the end of buffer {index}, which has {}",
            buffer.len()
        )),
    }
}
