"""The steps that tasks compose. Images are float32 (H, W, 3) arrays in [0, 1], or their integer originals."""
