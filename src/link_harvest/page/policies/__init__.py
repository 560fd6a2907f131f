"""Policies mark records as rejected after extraction. They never drop one, and never change what is requested."""

from link_harvest.page.policies.applying import Policies
from link_harvest.page.policies.loading import load_policies

__all__ = ["Policies", "load_policies"]
