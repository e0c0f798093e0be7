import { defineConfig } from "vite";

export default defineConfig({
  // The page works from any folder of a static host.
  base: "./",
  worker: { format: "es" },
  build: { chunkSizeWarningLimit: 1000, reportCompressedSize: false },
});
