//! Choosing and opening a device.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use typeshade_passes::Exact;
use typeshade_passes::device::{Doubles, Machine};

use crate::GpuError;
use crate::pool::{Deferred, Pool, Routines};
use crate::waiting::Waiter;

/// Where distributions put the manifest of Chromium's software Vulkan driver.
const SWIFTSHADER_MANIFESTS: [&str; 4] = [
    "/usr/lib/chromium/vk_swiftshader_icd.json",
    "/usr/lib/chromium-browser/vk_swiftshader_icd.json",
    "/usr/lib64/chromium-browser/vk_swiftshader_icd.json",
    "/opt/google/chrome/vk_swiftshader_icd.json",
];

/// The manifest of an installed SwiftShader. The Vulkan loader sees that driver only in a process
/// whose environment names the manifest in `VK_ADD_DRIVER_FILES`.
pub fn swiftshader_manifest() -> Option<PathBuf> {
    SWIFTSHADER_MANIFESTS.iter().map(Path::new).find(|path| path.exists()).map(Path::to_owned)
}

/// Which adapter to open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Adapter {
    /// Hardware if there is any, else a software driver, with lavapipe last. If lavapipe cuts a loop
    /// short, the run fails with [`GpuError::LoopCutShort`].
    #[default]
    Best,
    /// Hardware only.
    Hardware,
    /// lavapipe, for comparing speeds. Nothing checks indices, or for its cap of 65,535 trips.
    UnguardedLavapipe,
}

/// A device and its queue. Clones share them.
#[derive(Clone, Debug)]
pub struct Gpu(pub(crate) Arc<Shared>);

#[derive(Debug)]
pub(crate) struct Shared {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub waiter: Waiter,
    pub limits: wgpu::Limits,
    info: wgpu::AdapterInfo,
    poses: bool,
    doubles: Doubles,
    pub guard_loops: bool,
    pub checks_indices: bool,
    lost: Arc<OnceLock<String>>,
    pub pool: Arc<Pool>,
    pub scan: OnceLock<Routines<2>>,
    pub sort: OnceLock<Routines<5>>,
    pub splice: OnceLock<Routines<1>>,
    /// The commands that wait for more to share their submission.
    pub deferred: Mutex<Option<Deferred>>,
    /// Held while a batch is submitted, and taken before `deferred`. It guards a copy of the bytes
    /// in [`Pool::uniforms`].
    pub submitting: Mutex<Vec<u8>>,
    /// Whether the host may submit work of its own.
    pub shares_queue: AtomicBool,
    /// Whether nothing has been submitted since the host last waited.
    pub is_idle: AtomicBool,
}

impl Shared {
    fn new(device: wgpu::Device, queue: wgpu::Queue) -> Shared {
        let info = device.adapter_info();
        let has_doubles = device.features().contains(wgpu::Features::SHADER_F64);
        Shared {
            doubles: if has_doubles { Doubles::Native } else { Doubles::Pairs },
            limits: device.limits(),
            poses: false,
            guard_loops: is_lavapipe(&info),
            checks_indices: true,
            info,
            waiter: Waiter::new(&device, &queue),
            device,
            queue,
            lost: Arc::default(),
            pool: Arc::default(),
            scan: OnceLock::new(),
            sort: OnceLock::new(),
            splice: OnceLock::new(),
            deferred: Mutex::default(),
            submitting: Mutex::default(),
            shares_queue: true.into(),
            is_idle: true.into(),
        }
    }
}

fn cause_of(error: &wgpu::Error) -> String {
    error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_lavapipe(info: &wgpu::AdapterInfo) -> bool {
    info.name.contains("llvmpipe")
}

impl Gpu {
    /// Opens an adapter with all its limits, and the features that shaders may ask for.
    pub fn open(wanted: Adapter) -> Result<Gpu, GpuError> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // A driver need not survive an indirect dispatch that is past its limits.
        descriptor.flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
        let descriptor = descriptor.with_env();
        let backends = descriptor.backends;
        let adapters =
            pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
        let rank = |adapter: &wgpu::Adapter| {
            let info = adapter.get_info();
            match (wanted, info.device_type) {
                (Adapter::UnguardedLavapipe, _) => is_lavapipe(&info).then_some(0),
                (Adapter::Hardware, wgpu::DeviceType::Cpu) => None,
                (_, wgpu::DeviceType::DiscreteGpu) => Some(0),
                (_, wgpu::DeviceType::Cpu) => Some(2 + u8::from(is_lavapipe(&info))),
                _ => Some(1),
            }
        };
        let ranked = adapters.iter().filter_map(|adapter| Some((rank(adapter)?, adapter)));
        let (_, adapter) = ranked.min_by_key(|(rank, _)| *rank).ok_or_else(|| {
            let kind = match wanted {
                Adapter::Best => "",
                Adapter::Hardware => " hardware",
                Adapter::UnguardedLavapipe => " lavapipe",
            };
            GpuError::NoAdapter(format!("wgpu finds no{kind} adapter"))
        })?;
        pollster::block_on(Gpu::request_as(adapter, wanted))
    }

    /// Opens an adapter of the host's choice as [`Gpu::open`] would, but without blocking.
    pub async fn request(adapter: &wgpu::Adapter) -> Result<Gpu, GpuError> {
        Gpu::request_as(adapter, Adapter::Best).await
    }

    async fn request_as(adapter: &wgpu::Adapter, wanted: Adapter) -> Result<Gpu, GpuError> {
        let useful = wgpu::Features::FLOAT32_FILTERABLE
            | wgpu::Features::FLOAT32_BLENDABLE
            | wgpu::Features::BGRA8UNORM_STORAGE
            | wgpu::Features::CLIP_DISTANCES
            | wgpu::Features::DUAL_SOURCE_BLENDING
            | wgpu::Features::PRIMITIVE_INDEX
            | wgpu::Features::SHADER_F16
            | wgpu::Features::SHADER_F64
            | wgpu::Features::SUBGROUP
            | wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("typeshade"),
            required_features: adapter.features() & useful,
            required_limits: adapter.limits(),
            ..Default::default()
        });
        let (device, queue) =
            request.await.map_err(|error| GpuError::NoAdapter(error.to_string()))?;
        let shares_queue = cfg!(target_family = "wasm").into();
        let mut shared = Shared { shares_queue, ..Shared::new(device, queue) };
        shared.checks_indices = wanted != Adapter::UnguardedLavapipe;
        shared.guard_loops &= shared.checks_indices;
        let gpu = Gpu(Arc::new(shared));
        let lost = gpu.0.lost.clone();
        gpu.device().set_device_lost_callback(move |reason, message| {
            _ = lost.set(if message.is_empty() {
                format!("{reason:?}").to_lowercase()
            } else {
                message
            });
        });
        Ok(gpu)
    }

    /// Uses the host's own device and queue. Their callbacks are left alone.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Gpu {
        Gpu(Arc::new(Shared::new(device, queue)))
    }

    /// The same as [`Gpu::new`], but the device counts as very small hardware, whatever it is.
    /// That lets any machine test `auto`, and the shapes of large loops, on little data.
    pub fn posing_as_hardware(device: wgpu::Device, queue: wgpu::Queue) -> Gpu {
        Gpu(Arc::new(Shared { poses: true, ..Shared::new(device, queue) }))
    }

    /// The wgpu device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// Whether it is more than a driver that runs on the CPU.
    pub fn is_hardware(&self) -> bool {
        self.0.poses || self.0.info.device_type != wgpu::DeviceType::Cpu
    }

    /// What it has for an `f64`: its own, if it was opened with `Features::SHADER_F64`.
    pub fn doubles(&self) -> Doubles {
        self.0.doubles
    }

    /// The storage buffers that one shader may bind.
    pub fn most_buffers(&self) -> usize {
        self.0.limits.max_storage_buffers_per_shader_stage as usize
    }

    /// The invocations that are taken to fill it.
    pub fn lanes(&self) -> u32 {
        if self.0.info.device_type == wgpu::DeviceType::IntegratedGpu { 1 << 13 } else { 1 << 16 }
    }

    /// What the shape of a loop is chosen for.
    pub fn machine(&self) -> Machine {
        // So that small tests reach the shapes of large jobs.
        let lanes = if self.0.poses { 16 } else { self.lanes() };
        Machine { lanes, has_warps: self.is_hardware() }
    }

    /// Whether the device keeps every access within its buffer. wgpu turns on Vulkan's
    /// `robustBufferAccess`, which only a layer over Metal may lack.
    pub(crate) fn has_robust_buffers(&self) -> bool {
        self.0.info.backend == wgpu::Backend::Vulkan && !cfg!(target_vendor = "apple")
    }

    /// Without wgpu's counters, SwiftShader loses stores in a loop that its first lane never enters.
    pub(crate) fn needs_loop_counters(&self) -> bool {
        self.0.info.name.contains("SwiftShader")
    }

    /// What exact code may rely on. WGSL lets `fma` round twice, but NVIDIA's driver never does.
    pub(crate) fn exactly(&self) -> Exact {
        const NVIDIA: u32 = 0x10de;
        let wgpu::AdapterInfo { vendor, backend, driver, .. } = &self.0.info;
        Exact {
            fuses: *vendor == NVIDIA && *backend == wgpu::Backend::Vulkan && driver == "NVIDIA",
        }
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.0.lost.get().is_some()
    }

    /// The error of a device that no longer answers.
    pub(crate) fn lost(&self) -> GpuError {
        GpuError::Lost(self.0.lost.get().map_or("it no longer answers", String::as_str).to_owned())
    }

    /// Gives the device up, because an error has cost jobs that their callers take to be queued.
    pub(crate) fn abandon(&self, error: &GpuError) -> GpuError {
        _ = self.0.lost.set(format!("queued work failed: {error}"));
        self.lost()
    }

    /// Does some work with wgpu, and gives its errors back instead of letting it panic. A browser
    /// tells them later, and they then lose the device.
    pub(crate) fn guarded<T>(
        &self,
        work: impl FnOnce() -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        self.guarded_with(false, work)
    }

    /// The same for work that may well fail. If this `waits`, its errors come back in a browser too.
    pub(crate) fn guarded_with<T>(
        &self,
        waits: bool,
        work: impl FnOnce() -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        use wgpu::ErrorFilter::*;
        if self.is_lost() {
            return Err(self.lost());
        }
        self.check_late_errors(false)?;
        let [outer, middle, inner] =
            [Validation, Internal, OutOfMemory].map(|kind| self.device().push_error_scope(kind));
        let result = work();
        let errors = [inner, middle, outer].map(|scope| self.0.waiter.close(scope, waits));
        match errors.into_iter().flatten().next() {
            _ if self.is_lost() => Err(self.lost()),
            None => result,
            Some(wgpu::Error::OutOfMemory { .. }) => Err(GpuError::OutOfMemory),
            Some(_) if !self.answers() => Err(self.lost()),
            Some(error) => {
                Err(GpuError::Refused(format!("{}; use the `cpu` tier", cause_of(&error))))
            }
        }
    }

    /// Fails if a browser has found fault with work that was taken to be done.
    pub(crate) fn check_late_errors(&self, waits: bool) -> Result<(), GpuError> {
        match self.0.waiter.late_error(waits) {
            None => Ok(()),
            Some(wgpu::Error::OutOfMemory { .. }) => Err(self.abandon(&GpuError::OutOfMemory)),
            Some(error) => Err(self.abandon(&GpuError::Refused(cause_of(&error)))),
        }
    }

    /// Whether the device can still make a buffer. A lost one only makes invalid ones.
    fn answers(&self) -> bool {
        let scope = self.device().push_error_scope(wgpu::ErrorFilter::Validation);
        let usage = wgpu::BufferUsages::COPY_SRC;
        let probe = self.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4,
            usage,
            mapped_at_creation: true,
        });
        let mapped = probe.get_mapped_range_mut(..).is_ok();
        self.0.waiter.close(scope, true).is_none() && mapped
    }
}

impl PartialEq for Gpu {
    fn eq(&self, other: &Gpu) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
