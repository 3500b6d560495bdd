"""Holding data to a user's JSON Schema."""

from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from jsonschema_rs import Validator


def validator_of(schema: dict[str, Any]) -> "Validator":
    """Raises `jsonschema_rs.ValidationError` for a schema that is not valid."""
    import jsonschema_rs

    return jsonschema_rs.validator_for(schema, validate_formats=True, retriever=_refuse_to_fetch)


def _refuse_to_fetch(uri: str) -> NoReturn:
    raise ValueError("a $ref must point inside the schema")
