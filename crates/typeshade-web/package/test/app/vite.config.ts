import typeshade from "typeshade-rs/vite";
import { defineConfig } from "vite";

export default defineConfig({ plugins: [typeshade()] });
