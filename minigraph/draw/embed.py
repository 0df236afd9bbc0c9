"""A picture as HTML that JupyterLab also shows in a notebook that it does not trust.

There it removes inline SVG and ignores SVG outputs, but keeps an <img> with a data: address.
"""

import base64
import html


def image_html(image: str | bytes, description: str, max_height: float | None = None) -> str:
    """An <img> that holds an SVG document (a str) or a PNG file (bytes)."""
    kind, data = ("svg+xml", image.encode()) if isinstance(image, str) else ("png", image)
    address = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    style = "max-width: 100%" + (f"; max-height: {max_height:.0f}px" if max_height else "")
    return f'<img src="{address}" alt="{html.escape(description)}" style="{style}">'
