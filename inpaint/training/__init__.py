"""Damage synthesis and training recipes. Inference never imports this package."""
