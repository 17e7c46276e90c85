"""What operators take and give, in any format: their specs, and the checks made from them. Knows no Qt."""

from netwright.ops.attributes import attribute_spec, make_attribute
from netwright.ops.catalog import all_specs, category_of, constant_of, fused_into, spec_of, unsupported
from netwright.ops.checks import Violation, check_node
from netwright.ops.specs import Arity, AttributeSpec, Category, OperatorSpec, Parameter, Role

__all__ = [
    "Arity",
    "AttributeSpec",
    "Category",
    "OperatorSpec",
    "Parameter",
    "Role",
    "Violation",
    "all_specs",
    "attribute_spec",
    "category_of",
    "check_node",
    "constant_of",
    "fused_into",
    "make_attribute",
    "spec_of",
    "unsupported",
]
