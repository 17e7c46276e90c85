"""The actions for quantized models."""

from dataclasses import replace

from netwright.ui.actions.action import on_tab

INTEGER_INTERFACE = replace(
    on_tab(
        "Strip &Quantize and Dequantize at the Boundary",
        lambda tab: tab.document.strip_boundary_quantization(),
        when=lambda tab: tab.editable,
    ),
    command="strip_boundary_quantization",
)
