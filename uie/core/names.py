"""The values that options take. Commands list them in `--help`, which must not wait for NumPy."""

ARCHITECTURES = ("prompt", "joint", "tagger")
DECODINGS = ("graph", "local")
DEFAULT_MODEL = "uie-base"
PRECISIONS = ("fp32", "fp16", "int8")
SOURCES = ("huggingface", "baidu")
TAGGER_HEADS = ("pointers", "tags")  # the default first
