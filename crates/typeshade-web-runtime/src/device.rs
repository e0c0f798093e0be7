//! Where calls run, and where their logs go.

use js_sys::{Function, Promise};
use typeshade_call::{CallError, Gpu, Output, Runtime, Tier, wgpu};
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Result};
use crate::logs;
use crate::task::Task;

/// A runtime, with the function that takes its logs.
#[wasm_bindgen]
#[derive(Clone)]
pub struct DeviceHandle {
    pub(crate) runtime: Runtime,
    /// Whether its tier was asked for. Otherwise a plain function saves itself the trip to a GPU.
    is_strict: bool,
    log: Function,
}

#[wasm_bindgen]
impl DeviceHandle {
    /// A device without a GPU.
    #[wasm_bindgen(js_name = onCpu)]
    pub fn on_cpu(is_oracle: bool, log: Function) -> DeviceHandle {
        let tier = if is_oracle { Tier::Oracle } else { Tier::Cpu };
        DeviceHandle { runtime: Runtime::new(tier), is_strict: true, log }
    }

    /// Opens the adapter that `navigator.gpu` gives, which is asked before this returns.
    #[wasm_bindgen(js_name = onGpu, unchecked_return_type = "Promise<DeviceHandle>")]
    pub fn on_gpu(is_strict: bool, log: Function) -> Promise {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = instance.request_adapter(&Default::default());
        let open = async move {
            let none = |_| Failure::unsupported("WebGPU has no adapter here; use the `cpu` tier");
            let gpu = Gpu::request(&adapter.await.map_err(none)?).await?;
            let runtime = Runtime::new(Tier::Gpu).with_gpu(gpu);
            Ok::<_, Failure>(DeviceHandle { runtime, is_strict, log })
        };
        js_sys::futures::future_to_promise(async { Ok(open.await?.into()) })
    }

    /// Its `GPUDevice`, if it has one.
    pub fn gpu(&self) -> JsValue {
        let device = self.open_gpu().ok().and_then(|gpu| gpu.device().as_webgpu());
        device.map_or(JsValue::UNDEFINED, Into::into)
    }
}

impl DeviceHandle {
    pub(crate) fn open_gpu(&self) -> Result<&Gpu> {
        match self.runtime.tier() {
            Tier::Gpu => Ok(self.runtime.gpu()?),
            _ => Err(Failure::unsupported("this device runs on the CPU, so it has no GPU buffers")),
        }
    }

    /// A task on this device, which frees the buffers and textures that it has no more use for.
    pub(crate) fn task(
        &self,
        work: impl FnOnce(&DeviceHandle) -> Result<JsValue> + 'static,
    ) -> Task {
        let device = self.clone();
        Task::new(move || {
            let outcome = work(&device);
            if device.runtime.tier() == Tier::Gpu {
                device.open_gpu()?.destroy_dropped();
            }
            outcome
        })
    }

    /// What runs a plain function that is given no resident.
    pub(crate) fn runtime_for_functions(&self) -> Runtime {
        let runtime = self.runtime.clone();
        if self.is_strict { runtime } else { runtime.with_tier(Tier::Cpu) }
    }

    /// Delivers the logs of a call, also those before a trap.
    pub(crate) fn report(
        &self,
        entry: &str,
        outcome: std::result::Result<Output, CallError>,
    ) -> Result<Output> {
        match &outcome {
            Ok(output) => logs::deliver(&self.log, entry, output)?,
            Err(CallError::Trap { output, .. }) => logs::deliver(&self.log, entry, output)?,
            Err(_) => {}
        }
        Ok(outcome?)
    }
}
