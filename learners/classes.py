"""Finding a concept class by its name, or by the learner that declares it."""

from collections.abc import Mapping
from typing import Any

from learners import concepts
from learners.concepts import ConceptClass
from learners.errors import unknown

CLASSES: dict[str, type[ConceptClass]] = {
    family.name: family
    for family in (
        concepts.MonotoneDisjunctions,
        concepts.Disjunctions,
        concepts.MonotoneConjunctions,
        concepts.Conjunctions,
        concepts.DecisionLists,
        concepts.MonotoneKCNFs,
        concepts.KCNFs,
        concepts.MonotoneKDNFs,
        concepts.KDNFs,
    )
}


def family_named(name: str) -> type[ConceptClass]:
    if name not in CLASSES:
        raise unknown("class", name, CLASSES)
    return CLASSES[name]


def default_class_name(learner: Any) -> str:
    name = getattr(learner, "learns", None)
    return name if isinstance(name, str) else concepts.MonotoneDisjunctions.name


def concept_class(name: str, parameters: Mapping[str, Any]) -> ConceptClass:
    """The class of that name, with whichever of `parameters` it takes. `r` stands in for `k`."""
    family = family_named(name)
    known = {"k": parameters.get("r"), **parameters}
    return family(**{name: known[name] for name in family.parameter_names if known.get(name) is not None})
