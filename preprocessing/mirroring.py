"""Mirroring: every left turn also teaches the matching right turn."""

from dataclasses import replace

from .examples import Examples, join


def mirror_image(examples: Examples) -> Examples:
    return replace(examples, inputs=-examples.inputs, outputs=examples.outputs * [1, -1])


def with_mirror_images(examples: Examples) -> Examples:
    return join([examples, mirror_image(examples)])
