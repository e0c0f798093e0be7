//! NumPy's `.npy` files in and out, without holding a second copy of the data.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, Field, NpyHeader, Order, TypeChar, TypeStr};
use typeshade::ir::layout::Rules;
use typeshade::ir::{Contents, Literal, Narrow, Scalar, Type};
use typeshade::runtime::f16;
use typeshade::stages::runtime::encode;

/// The most bytes of a header. NumPy itself reads 10,000.
const HEADER_LIMIT: u64 = 1 << 14;

/// An open file, at the start of its items in C order.
pub struct Npy {
    dtype: DType,
    pub shape: Vec<usize>,
    data: Box<dyn Read>,
}

/// Where one number lies in the bytes of an element, in the file and in memory.
struct Lane {
    from: usize,
    stored: TypeStr,
    to: usize,
    scalar: Scalar,
}

/// How a file fills a value of some type.
pub struct Plan {
    lanes: Vec<Lane>,
    /// The bytes of an element in the file, and from one to the next in memory.
    steps: [usize; 2],
    count: usize,
}

/// The type of an array's elements with their stride, or else the type itself with its size.
fn element_of(ty: &Type) -> Result<(&Type, usize)> {
    let (element, step) = match ty {
        Type::Array(array) => (&array.element, ty.stride(Rules::Storage)),
        _ => (ty, ty.layout(Rules::Storage).size),
    };
    let is_plain = !element.contents().intersects(Contents::UNSIZED | Contents::HANDLE);
    ensure!(is_plain, "a .npy file holds an array, but this is {ty}; use JSON");
    Ok((element, step as usize))
}

fn lanes_of(ty: &Type, start: usize) -> Vec<(usize, Scalar)> {
    let mut lanes = Vec::new();
    encode::for_each_lane(ty, (start, start), Rules::Storage, &mut |at, scalar| {
        lanes.push((at, scalar))
    });
    lanes
}

/// Pairs the numbers of an item of the file with the lanes of a value, and fields by their names.
fn pair(dtype: &DType, ty: &Type, [from, to]: [usize; 2], lanes: &mut Vec<Lane>) -> Result<()> {
    let size = |dtype: &DType| dtype.num_bytes().unwrap_or(0);
    match (dtype, ty) {
        (DType::Record(fields), Type::Struct(def)) => {
            let known =
                |name: &str| name.is_empty() || def.fields.iter().any(|own| own.name == name);
            if let Some(Field { name, .. }) = fields.iter().find(|field| !known(&field.name)) {
                bail!("{ty} has no field `{name}`");
            }
            for (own, offset) in def.fields.iter().zip(def.offsets(Rules::Storage)) {
                let at = fields.iter().position(|field| own.name == field.name);
                let at = at.with_context(|| format!("the file has no field `{}`", own.name))?;
                let before: usize = fields[..at].iter().map(|field| size(&field.dtype)).sum();
                pair(&fields[at].dtype, &own.ty, [from + before, to + offset as usize], lanes)
                    .with_context(|| format!("field `{}`", own.name))?;
            }
        }
        (DType::Array(count, inner), Type::Array(array))
            if array.length.map(u64::from) == Some(*count) =>
        {
            for at in 0..*count as usize {
                pair(
                    inner,
                    &array.element,
                    [from + at * size(inner), to + at * ty.stride(Rules::Storage) as usize],
                    lanes,
                )?;
            }
        }
        _ => {
            let mut inner = dtype;
            while let DType::Array(_, part) = inner {
                inner = part;
            }
            let DType::Plain(stored) = inner else {
                bail!("expected {ty}, but the file has records")
            };
            let is_number = matches!(
                stored.type_char(),
                TypeChar::Bool | TypeChar::Int | TypeChar::Uint | TypeChar::Float
            );
            ensure!(
                is_number && size(inner) <= 8,
                "the file has {stored}, not real numbers of up to 64 bits"
            );
            let (own, given) = (lanes_of(ty, to), size(dtype) / size(inner));
            ensure!(own.len() == given, "{ty} has {} numbers, but the file has {given}", own.len());
            let lane = |(at, (to, scalar))| Lane {
                from: from + at * size(inner),
                stored: stored.clone(),
                to,
                scalar,
            };
            lanes.extend((0usize..).zip(own).map(lane));
        }
    }
    Ok(())
}

impl Lane {
    fn read(&self, element: &[u8]) -> Result<Literal, f64> {
        let size = self.stored.size_field() as usize;
        let bytes = element[self.from..][..size].iter();
        let join = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = if self.stored.endianness() == Endianness::Big {
            bytes.fold(0, join)
        } else {
            bytes.rev().fold(0, join)
        };
        let number = match (self.stored.type_char(), size) {
            (TypeChar::Float, 4) if self.scalar == Scalar::F32 => {
                return Ok(Literal::from_bits(Scalar::F32, bits));
            }
            (TypeChar::Float, 2) => f16::from_bits(bits as u16).into(),
            (TypeChar::Float, 4) => f32::from_bits(bits as u32).into(),
            (TypeChar::Float, _) => f64::from_bits(bits),
            (TypeChar::Int, _) => ((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64,
            _ => bits as f64,
        };
        let lane = Literal::from_f64(self.scalar, number);
        if self.scalar.is_float() || lane.to_f64() == number { Ok(lane) } else { Err(number) }
    }
}

/// The items of a Fortran array, in C order.
fn transposed(bytes: &[u8], header: &NpyHeader, size: usize) -> Vec<u8> {
    let source = |mut number: u64| {
        let axes = header.shape().iter().zip(header.strides()).rev();
        axes.map(|(extent, stride)| {
            let own = number % extent;
            number /= extent;
            own * stride
        })
        .sum::<u64>()
    };
    (0..header.len())
        .flat_map(|number| &bytes[source(number) as usize * size..][..size])
        .copied()
        .collect()
}

impl Npy {
    pub fn open(path: &Path) -> Result<Npy> {
        let mut file = BufReader::new(File::open(path)?);
        let header = NpyHeader::from_reader((&mut file).take(HEADER_LIMIT))
            .context("it is no .npy file; write it with `numpy.save`")?;
        let dtype = header.dtype();
        let size = dtype
            .num_bytes()
            .filter(|size| *size > 0)
            .context("it holds Python objects, not numbers")?;
        let needed =
            header.shape().iter().try_fold(size as u64, |bytes, extent| bytes.checked_mul(*extent));
        let held = file.get_ref().metadata()?.len() - file.stream_position()?;
        ensure!(
            needed.is_some_and(|needed| needed <= held),
            "it ends before its data does; save it again"
        );
        let data: Box<dyn Read> = if header.order() == Order::Fortran {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            Box::new(io::Cursor::new(transposed(&bytes, &header, size)))
        } else {
            Box::new(file)
        };
        Ok(Npy {
            dtype,
            shape: header.shape().iter().map(|extent| *extent as usize).collect(),
            data,
        })
    }

    /// Whether its numbers are bytes without a sign.
    pub fn holds_bytes(&self) -> bool {
        matches!(&self.dtype, DType::Plain(stored) if stored.type_char() == TypeChar::Uint && stored.size_field() == 1)
    }

    /// A file of records has one for each element. In any other, the last axes make an element.
    pub fn plan(&self, ty: &Type) -> Result<Plan> {
        let (element, step) = element_of(ty)?;
        let (mut dtype, mut count) = (self.dtype.clone(), self.shape.iter().product::<usize>());
        if let DType::Plain(_) = dtype {
            let each = lanes_of(element, 0).len();
            let mut tails =
                (0..=self.shape.len()).map(|axes| self.shape[axes..].iter().product::<usize>());
            let fits = tails.any(|tail| tail == each) || self.shape.len() == 1 && count % each == 0;
            ensure!(
                fits,
                "an element has {each} numbers, but the file's shape is {:?}",
                self.shape
            );
            (dtype, count) = (DType::Array(each as u64, Box::new(dtype)), count / each);
        }
        let wanted = if matches!(ty, Type::Array(_)) { ty.part_count() } else { Some(1) };
        ensure!(
            wanted.is_none_or(|wanted| wanted as usize == count),
            "expected {ty}, but the file has {count} elements"
        );
        let mut lanes = Vec::new();
        pair(&dtype, element, [0, 0], &mut lanes)?;
        Ok(Plan { lanes, steps: [dtype.num_bytes().unwrap_or(0), step], count })
    }

    /// Fills [`Plan::size`] bytes. A number is rounded to a float, but must fit an integer.
    pub fn read(&mut self, plan: &Plan, bytes: &mut [u8]) -> Result<()> {
        let mut stored = vec![0; plan.steps[0]];
        for (number, element) in bytes.chunks_mut(plan.steps[1]).enumerate() {
            self.data.read_exact(&mut stored)?;
            for lane in &plan.lanes {
                match lane.read(&stored) {
                    Ok(value) => encode::write_lane(&mut element[lane.to..], value),
                    Err(value) => {
                        bail!("element {number} has {value}, which is no {}", lane.scalar.name())
                    }
                }
            }
        }
        Ok(())
    }
}

impl Plan {
    /// The bytes of the value in memory.
    pub fn size(&self) -> usize {
        self.count.saturating_mul(self.steps[1])
    }
}

fn type_str(scalar: Scalar) -> TypeStr {
    let text = match scalar {
        Scalar::Bool => "|b1",
        Scalar::I32 => "<i4",
        Scalar::U32 => "<u4",
        Scalar::F32 => "<f4",
        Scalar::F64 => "<f8",
        Scalar::Narrow(Narrow::F16) => "<f2",
        Scalar::Narrow(Narrow::I16) => "<i2",
        Scalar::Narrow(Narrow::U16) => "<u2",
        Scalar::Narrow(Narrow::I8) => "|i1",
        Scalar::Narrow(Narrow::U8 | Narrow::U8Clamped) => "|u1",
    };
    text.parse().expect("these are NumPy's types")
}

fn dtype_of(ty: &Type) -> DType {
    match ty {
        Type::Scalar(scalar) | Type::Atomic(scalar) => DType::Plain(type_str(*scalar)),
        Type::Struct(def) => DType::Record(
            def.fields
                .iter()
                .map(|it| Field { name: it.name.to_string(), dtype: dtype_of(&it.ty) })
                .collect(),
        ),
        _ => DType::Array(
            ty.part_count().unwrap_or(0).into(),
            Box::new(dtype_of(&ty.part(0).unwrap_or(Type::U32))),
        ),
    }
}

/// Starts a file of so many elements along each axis. Vectors, matrices and arrays add axes of their
/// own, and a struct is a record.
pub fn write_header(out: &mut dyn Write, element: &Type, axes: &[u64]) -> io::Result<()> {
    let (mut dtype, mut shape) = (dtype_of(element), axes.to_vec());
    while let DType::Array(extent, inner) = dtype {
        shape.push(extent);
        dtype = *inner;
    }
    let shape: String = shape.iter().map(|extent| format!("{extent}, ")).collect();
    let text =
        format!("{{'descr': {}, 'fortran_order': False, 'shape': ({shape})}}", dtype.descr());
    // Version 3 differs from the first in allowing UTF-8, and in a longer length.
    let (start, length) = if text.is_ascii() && text.len() < 1 << 15 {
        (b"\x93NUMPY\x01\x00", 2)
    } else {
        (b"\x93NUMPY\x03\x00", 4)
    };
    let padded =
        (start.len() + length + text.len() + 1).next_multiple_of(64) - start.len() - length;
    out.write_all(start)?;
    out.write_all(&(padded as u32).to_le_bytes()[..length])?;
    writeln!(out, "{text}{}", " ".repeat(padded - text.len() - 1))
}

/// Fails unless [`write`] can save a type.
pub fn check(ty: &Type) -> Result<()> {
    element_of(ty).map(drop)
}

/// Saves a value from its bytes in memory.
pub fn write(out: &mut dyn Write, ty: &Type, bytes: &[u8]) -> Result<()> {
    let (element, step) = element_of(ty)?;
    let axes = [bytes.len().div_ceil(step) as u64];
    write_header(out, element, &axes[..usize::from(matches!(ty, Type::Array(_)))])?;
    let lanes = Vec::from_iter(
        lanes_of(element, 0)
            .into_iter()
            .map(|(at, scalar)| (at, scalar, type_str(scalar).size_field() as usize)),
    );
    let mut stored = Vec::new();
    for element in bytes.chunks(step) {
        stored.clear();
        for (at, scalar, size) in &lanes {
            stored.extend_from_slice(
                &encode::read_lane(&element[*at..], *scalar).bits().to_le_bytes()[..*size],
            );
        }
        out.write_all(&stored)?;
    }
    Ok(())
}

/// Whether a path names such a file.
pub fn is_named(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}
