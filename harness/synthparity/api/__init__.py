"""Thin functions over the layers below."""
