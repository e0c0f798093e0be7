// @ts-check
// Runs in the browser: hands WGSL to WebGPU and GLSL to WebGL2.

/**
 * @typedef {object} Binding A resource of a picture. Every texture and sampler is the same one.
 * @property {"uniform" | "storage" | "texture" | "guard" | "sampler"} kind
 * @property {string} name Its name in the source.
 * @property {number} group
 * @property {number} binding
 * @property {string} bytes The contents of a buffer, or the texels of a square texture, in hexadecimal.
 *
 * @typedef {object} Glsl
 * @property {string} text
 * @property {{name: string, binding: string}[]} uniformBlocks
 * @property {{name: string, texture: string, levels: ?string}[]} samplers
 * @property {string | null} targetHeight
 *
 * @typedef {object} Scene What is drawn through the module's own vertex entry, with a depth test.
 * @property {{topology: ?GPUPrimitiveTopology, cull: ?GPUCullMode, blends: boolean}} way
 * @property {{location: number, stride: number, steps: GPUVertexStepMode, bytes: string}[]} attributes Of floats.
 * @property {string | null} indices
 * @property {number} vertices
 * @property {number} instances
 *
 * @typedef {{size: number, bindings: Binding[], scene?: Scene}} Picture
 * @typedef {{kind: "wgsl" | "pipeline", text: string}
 *   | {kind: "link", vertex: string | null, fragment: string | null}
 *   | {kind: "drawWgsl", text: string, entry?: string} & Picture
 *   | {kind: "drawGlsl", shader: Glsl} & Picture} Request
 * @typedef {{errors: string[], pixels?: string}} Reply Pixels are RGBA in hexadecimal, from the top.
 */

const adapter = await navigator.gpu.requestAdapter();
if (!adapter) throw new Error("this browser has no WebGPU adapter");
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });
const gl = /** @type {WebGL2RenderingContext} */ (new OffscreenCanvas(1, 1).getContext("webgl2"));

const FULL_SCREEN = device.createShaderModule({
  code: `@vertex fn main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
  }`,
});

/** A full-screen vertex shader with the varyings that a fragment shader reads.
 * @param {string} fragment */
function vertexFor(fragment) {
  const varyings = fragment.match(/^.*\bin \w+ _varying\d+;/gm) ?? [];
  return `#version 300 es
    ${varyings.map((line) => line.replace(/\bin /, "out ")).join("\n")}
    void main() {
      gl_Position = vec4(float(gl_VertexID & 1) * 4.0 - 1.0, float(gl_VertexID >> 1) * 4.0 - 1.0, -1.0, 1.0);
    }`;
}

/** @param {string | null} vertex @param {string | null} fragment @returns {WebGLProgram} */
function link(vertex, fragment) {
  fragment ??= "#version 300 es\nvoid main() {}";
  const program = gl.createProgram();
  /** @type {[GLenum, string][]} */
  const stages = [[gl.VERTEX_SHADER, vertex ?? vertexFor(fragment)], [gl.FRAGMENT_SHADER, fragment]];
  for (const [stage, text] of stages) {
    const shader = /** @type {WebGLShader} */ (gl.createShader(stage));
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(`${gl.getShaderInfoLog(shader)}`);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`${gl.getProgramInfoLog(program)}`);
  return program;
}

/** @param {Binding} texture */
const sideOf = (texture) => Math.sqrt(texture.bytes.length / 8);

/** @param {{bytes: string}} binding */
const bytesOf = (binding) => Uint8Array.from(binding.bytes.match(/../g) ?? [], (pair) => parseInt(pair, 16));

/** @param {Uint8Array} bytes */
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {Glsl} shader @param {Picture} picture @returns {string} */
function drawGlsl(shader, { size, bindings }) {
  const named = (/** @type {string} */ name) => /** @type {Binding} */ (bindings.find((each) => each.name === name));
  const program = link(null, shader.text);
  gl.useProgram(program);
  const target = gl.createRenderbuffer();
  gl.bindRenderbuffer(gl.RENDERBUFFER, target);
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA8, size, size);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, target);
  shader.uniformBlocks.forEach((block, slot) => {
    gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, block.name), slot);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, slot, gl.createBuffer());
    gl.bufferData(gl.UNIFORM_BUFFER, bytesOf(named(block.binding)), gl.STATIC_DRAW);
  });
  shader.samplers.forEach((sampler, unit) => {
    const texture = named(sampler.texture);
    const side = sideOf(texture);
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, bytesOf(texture));
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.uniform1i(gl.getUniformLocation(program, sampler.name), unit);
    if (sampler.levels) gl.uniform1i(gl.getUniformLocation(program, sampler.levels), 1);
  });
  if (shader.targetHeight) gl.uniform1f(gl.getUniformLocation(program, shader.targetHeight), size);
  gl.viewport(0, 0, size, size);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const pixels = new Uint8Array(4 * size * size);
  gl.readPixels(0, 0, size, size, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  const error = gl.getError();
  if (error) throw new Error(`WebGL error 0x${error.toString(16)}`);
  const rows = Array.from({ length: size }, (_, y) => hex(pixels.subarray(4 * size * y, 4 * size * (y + 1))));
  return rows.reverse().join("");
}

/** @param {{bytes: string}} contents @param {number} usage @returns {GPUBuffer} */
function bufferOf(contents, usage) {
  const buffer = device.createBuffer({ size: contents.bytes.length / 2, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, bytesOf(contents));
  return buffer;
}

/** @type {GPUBlendState} */
const ALPHA = { color: { srcFactor: "src-alpha", dstFactor: "one-minus-src-alpha" }, alpha: { dstFactor: "one-minus-src-alpha" } };

/** @param {Binding} binding @returns {GPUBindingResource} */
function resourceOf(binding) {
  const bytes = bytesOf(binding);
  if (binding.kind === "sampler") {
    return device.createSampler({ magFilter: "linear", minFilter: "linear", addressModeU: "repeat", addressModeV: "repeat" });
  }
  if (binding.kind === "uniform") return { buffer: bufferOf(binding, GPUBufferUsage.UNIFORM) };
  if (binding.kind === "storage") return { buffer: bufferOf(binding, GPUBufferUsage.STORAGE) };
  const size = [sideOf(binding), sideOf(binding)];
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size, format: "rgba8unorm", usage });
  device.queue.writeTexture({ texture }, bytes, { bytesPerRow: 4 * size[0] }, size);
  return texture.createView();
}

/** The layout is derived from the shader, so this also checks what reflection says an entry binds.
 * @param {string} code @param {string | undefined} entryPoint @param {Picture} picture @returns {Promise<string>} */
async function drawWgsl(code, entryPoint, { size, bindings, scene }) {
  const module = device.createShaderModule({ code });
  const buffers = scene?.attributes.map(({ location, stride, steps }) => {
    const format = /** @type {GPUVertexFormat} */ (stride === 4 ? "float32" : `float32x${stride / 4}`);
    return { arrayStride: stride, stepMode: steps, attributes: [{ shaderLocation: location, offset: 0, format }] };
  });
  const pipeline = await device.createRenderPipelineAsync({
    layout: "auto",
    vertex: scene ? { module, buffers } : { module: FULL_SCREEN },
    fragment: { module, entryPoint, targets: [{ format: "rgba8unorm", blend: scene?.way.blends ? ALPHA : undefined }] },
    primitive: { topology: scene?.way.topology ?? undefined, cullMode: scene?.way.cull ?? undefined },
    depthStencil: { format: "depth32float", depthCompare: "less-equal", depthWriteEnabled: true },
  });
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = device.createTexture({ size: [size, size], format: "rgba8unorm", usage });
  const buffer = device.createBuffer({ size: 4 * size * size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  const depths = device.createTexture({ size: [size, size], format: "depth32float", usage });
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }],
    depthStencilAttachment: { view: depths.createView(), depthClearValue: 1, depthLoadOp: "clear", depthStoreOp: "discard" },
  });
  pass.setPipeline(pipeline);
  for (const group of new Set(bindings.map((each) => each.group))) {
    const entries = bindings.filter((each) => each.group === group).map((each) => ({ binding: each.binding, resource: resourceOf(each) }));
    pass.setBindGroup(group, device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries }));
  }
  scene?.attributes.forEach((attribute, slot) => pass.setVertexBuffer(slot, bufferOf(attribute, GPUBufferUsage.VERTEX)));
  if (scene?.indices) {
    pass.setIndexBuffer(bufferOf({ bytes: scene.indices }, GPUBufferUsage.INDEX), "uint32");
    pass.drawIndexed(scene.vertices, scene.instances);
  } else {
    pass.draw(scene?.vertices ?? 3, scene?.instances);
  }
  pass.end();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 4 * size }, [size, size]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return hex(new Uint8Array(buffer.getMappedRange()));
}

/** @param {Request} request @returns {Promise<Reply>} */
async function answer(request) {
  /** @type {Reply} */
  const reply = { errors: [] };
  device.pushErrorScope("validation");
  try {
    if (request.kind === "wgsl") await device.createShaderModule({ code: request.text }).getCompilationInfo();
    if (request.kind === "pipeline") {
      const module = device.createShaderModule({ code: request.text });
      await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
    }
    if (request.kind === "link") link(request.vertex, request.fragment);
    if (request.kind === "drawWgsl") reply.pixels = await drawWgsl(request.text, request.entry, request);
    if (request.kind === "drawGlsl") reply.pixels = drawGlsl(request.shader, request);
  } catch (error) {
    reply.errors.push(String(error));
  }
  const refusal = await device.popErrorScope();
  if (refusal) reply.errors.push(refusal.message);
  return reply;
}

Object.assign(globalThis, { answer });
