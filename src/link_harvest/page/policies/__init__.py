"""Policies mark records as rejected after extraction. They never drop one, and never change what is requested."""

from link_harvest.page.policies.built_in import rejected_prose_links
from link_harvest.page.policies.loading import load_policies
from link_harvest.page.policies.rules import Policies

__all__ = ["Policies", "load_policies", "rejected_prose_links"]
