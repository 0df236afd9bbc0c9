"""The operations, by family. Each has its kernel, its shape rule and its gradient in one place.

Start with `operators`, where `x * 2.0` arrives, and follow it into `arithmetic`. `definition` says
what the parts of an operation are.
"""
