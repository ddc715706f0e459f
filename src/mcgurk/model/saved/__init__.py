"""The formats of saved files, as msgspec structs. docs/saved-format.md describes them."""
