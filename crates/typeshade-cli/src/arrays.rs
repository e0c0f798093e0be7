//! Inputs that are read from `.npy` files, and outputs that are saved to files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use typeshade::ir::{Dimension, Literal, Scalar, TextureType, Type};
use typeshade::runtime::{Callable, JsonInputs, Output, Texture, TextureFormat};

use crate::destination::Destination;
use crate::film::{self, Film};
use crate::npy::{self, Npy};

/// Adds an array, or any other value, or a texture.
pub fn load(
    inputs: &mut JsonInputs,
    callables: &[Callable],
    name: &str,
    path: &Path,
) -> Result<()> {
    let context = || format!("cannot read `{name}` from `{}`", path.display());
    let mut file = Npy::open(path).with_context(context)?;
    let mut taken = callables.iter().flat_map(Callable::inputs);
    match taken.find(|input| input.name == name).map(|input| &input.ty) {
        Some(Type::Texture(ty)) => {
            let texture = read_texture(&mut file, *ty).with_context(context)?;
            Ok(inputs.insert_texture(callables, name, |_| Ok(texture))?)
        }
        Some(ty) => {
            let plan = file.plan(ty).with_context(context)?;
            inputs.insert_zeros(callables, name, plan.size())?;
            file.read(&plan, inputs.bytes_mut(name).unwrap_or_default()).with_context(context)
        }
        None => Ok(inputs.insert_zeros(callables, name, 0)?),
    }
}

fn axes_of(ty: TextureType) -> usize {
    1 + usize::from(ty.dimension != Dimension::D1) + usize::from(ty.dimension.is_layered())
}

/// The axes are any layers, the rows, the columns and any channels. In a texture of floats, bytes
/// run from 0 to 1.
fn read_texture(file: &mut Npy, ty: TextureType) -> Result<Texture> {
    let axes = axes_of(ty);
    let channels = match file.shape.get(axes..) {
        Some([]) => 1,
        Some(&[channels @ 1..=4]) => channels,
        _ => bail!(
            "{ty} has {axes} axes and then up to 4 channels, but the file's shape is {:?}",
            file.shape
        ),
    };
    let mut size = [1; 3];
    size.iter_mut()
        .zip(file.shape[..axes].iter().rev())
        .for_each(|(side, given)| *side = *given as u32);
    let scalar = ty.scalar();
    let plan = file.plan(&Type::array(Type::Scalar(scalar), None))?;
    ensure!(plan.size() / channels <= 1 << 29, "a texture takes at most 2 GiB");
    let mut bytes = vec![0; plan.size()];
    file.read(&plan, &mut bytes)?;
    let texels = bytes.as_chunks::<4>().0.chunks(channels);
    if scalar == Scalar::F32 && file.holds_bytes() {
        let byte = |texel: &[[u8; 4]], at: usize| {
            texel.get(at).map_or([0, 0, 0, 255][at], |lane| f32::from_ne_bytes(*lane) as u8)
        };
        let texels = Vec::from_iter(texels.map(|texel| [0, 1, 2, 3].map(|at| byte(texel, at))));
        return Ok(Texture::new(TextureFormat::Rgba8Unorm, size, &texels));
    }
    let absent = |at| (Literal::from_f64(scalar, f64::from(at == 3)).bits() as u32).to_ne_bytes();
    let texels =
        Vec::from_iter(texels.map(|texel| {
            [0, 1, 2, 3].map(|at| texel.get(at).copied().unwrap_or_else(|| absent(at)))
        }));
    Ok(Texture::new(TextureFormat::widest(scalar), size, &texels))
}

/// The outputs of a run that go to files and are not printed.
pub struct Saves<'a>(Vec<(&'a str, &'a Path, Destination<'a>, Type)>);

impl<'a> Saves<'a> {
    /// Fails before the run, if some output could not be saved.
    pub fn new(
        named: &'a [(String, PathBuf)],
        callables: &[Callable],
        read: &[&Path],
    ) -> Result<Saves<'a>> {
        film::check_apart(named.iter().map(|(_, path)| &**path))?;
        let outputs = callables.iter().flat_map(Callable::inputs).filter(|input| input.is_output);
        let result = callables.last().map(Callable::result_type).filter(|ty| **ty != Type::Void);
        let known = Vec::from_iter(
            outputs
                .map(|input| (input.name.as_str(), &input.ty))
                .chain(result.map(|ty| ("result", ty))),
        );
        let save = |(name, path): &'a (String, PathBuf)| {
            let Some((_, ty)) = known.iter().find(|(own, _)| own == name) else {
                let names =
                    Vec::from_iter(known.iter().map(|(name, _)| format!("`{name}`"))).join(", ");
                bail!(
                    "there is no output `{name}` to save; the outputs are {}",
                    if known.is_empty() { "none" } else { &names }
                );
            };
            if !matches!(ty, Type::Texture(_)) {
                ensure!(
                    npy::is_named(path),
                    "`{name}` is saved as a .npy file; end its path in that"
                );
                npy::check(ty).with_context(|| format!("cannot save `{name}`"))?;
            }
            Ok((
                name.as_str(),
                &**path,
                Destination::new(path, read.iter().copied())?,
                (*ty).clone(),
            ))
        };
        named.iter().map(save).collect::<Result<_>>().map(Saves)
    }

    /// Writes the files, and takes what went there from what will be printed.
    pub fn write(self, inputs: &mut JsonInputs, output: &mut Output) -> Result<()> {
        let mut is_result_saved = false;
        for (name, path, destination, ty) in self.0 {
            if let (Some(texture), Type::Texture(ty)) = (inputs.texture(name), ty) {
                let mut film = Film::new(
                    path,
                    destination,
                    (axes_of(ty), texture.format().layout().channels() as u8),
                    None,
                );
                film.add(texture)?;
                film.finish()?;
                inputs.hide(name);
                continue;
            }
            let held = inputs.output_bytes(name);
            let Some((ty, bytes)) =
                held.or(output.result_type().map(|ty| (ty, output.result_bytes())))
            else {
                continue;
            };
            destination.write_with(|out| npy::write(out, ty, bytes))?;
            if held.is_some() { inputs.hide(name) } else { is_result_saved = true }
        }
        if is_result_saved {
            output.forget_result();
        }
        Ok(())
    }
}
