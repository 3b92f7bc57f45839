"""Compares GPU code."""
