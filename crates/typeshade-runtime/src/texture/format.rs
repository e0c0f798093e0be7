//! The formats that a host's texels may have.

use typeshade_ir::{Scalar, TexelFormat};

macro_rules! formats {
    ($($name:ident)*) => {
        /// How a texture stores its texels. These are also the formats of storage textures.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(missing_docs, reason = "each is named after its WebGPU format")]
        pub enum TextureFormat { $($name),* }

        impl TextureFormat {
            /// Every format, in the order of [`TexelFormat::NAMES`].
            pub const ALL: [TextureFormat; TexelFormat::NAMES.len()] = [$(Self::$name),*];
        }
    };
}

formats! {
    Rgba8Unorm Rgba8Snorm Rgba8Uint Rgba8Sint Rgba16Uint Rgba16Sint Rgba16Float
    R32Uint R32Sint R32Float Rg32Uint Rg32Sint Rg32Float
    Rgba32Uint Rgba32Sint Rgba32Float Bgra8Unorm
}

impl TextureFormat {
    /// The format that keeps all 32 bits of four lanes of a type.
    pub fn widest(lane: Scalar) -> TextureFormat {
        match lane {
            Scalar::U32 => TextureFormat::Rgba32Uint,
            Scalar::I32 => TextureFormat::Rgba32Sint,
            _ => TextureFormat::Rgba32Float,
        }
    }

    /// Its spelling in source and in WGSL.
    pub fn name(self) -> &'static str {
        TexelFormat::NAMES[self as usize]
    }

    /// Its channels, and how each is stored.
    pub fn layout(self) -> TexelFormat {
        TexelFormat::named(self.name()).expect("the name is a format's")
    }
}

impl From<TexelFormat> for TextureFormat {
    fn from(declared: TexelFormat) -> TextureFormat {
        let found = TextureFormat::ALL.into_iter().find(|format| format.name() == declared.name());
        found.expect("every format is listed")
    }
}
