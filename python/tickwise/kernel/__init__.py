"""Simulations whose behaviour is written as Python generators."""
