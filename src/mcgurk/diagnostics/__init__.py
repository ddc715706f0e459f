"""Whether the model describes the data: hold-outs and model checks."""
