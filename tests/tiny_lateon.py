"""Makes a tiny ONNX model with LateOn's inputs, output and token ids.

A token's vector is its row of a table, plus a little of the text's mean row. Words in one row of SYNONYMS share theirs.
POISON's row is NaN, and inference on a text with FOREVER never ends.
"""

import string

import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser
from tokenizers import AddedToken, Tokenizer, models, pre_tokenizers, processors

SYNONYMS = [("car", "automobile"), ("buy", "purchase"), ("dog", "hound")]
POISON, FOREVER = "poison", "forever"
UNKNOWN, FIRST, LAST, PAD, QUERY, DOCUMENT = 50280, 50281, 50282, 50284, 50368, 50369
PUNCTUATION = [*range(2, 17), *range(27, 34), *range(60, 66), *range(92, 96)]
IDS = dict(zip(string.punctuation, PUNCTUATION, strict=True))
IDS |= {word: at for at, word in enumerate((*(word for row in SYNONYMS for word in row), POISON, FOREVER), 200)}
IDS |= {"[UNK]": UNKNOWN, "[CLS]": FIRST, "[SEP]": LAST, "[MASK]": PAD, "[Q] ": QUERY, "[D] ": DOCUMENT}
ROWS, CONTEXT = 1024, 0.05  # An id's row is its remainder.

_NETWORK = f"""
<ir_version: 8, opset_import: ["" : 17]>
lateon (int64[batch, length] input_ids, int64[batch, length] attention_mask) => (float[batch, length, width] output)
<int64 rows = {{{ROWS}}}, int64 forever = {{{IDS[FOREVER]}}}, int64 ages = {{1000000000000}}, int64[1] last = {{2}},
 float context = {{{CONTEXT}}}, bool yes = {{1}}> {{
    row = Mod(input_ids, rows)
    plain = Gather(table, row)
    weight = Cast<to = 1>(attention_mask)
    column = Unsqueeze(weight, last)
    own = Mul(plain, column)
    mean = ReduceMean<axes = [1]>(own)
    is_forever = Equal(input_ids, forever)
    flags = Cast<to = 7>(is_forever)
    stalls = ReduceMax<keepdims = 0>(flags)
    trips = Mul(stalls, ages)
    late = Loop(trips, yes, mean) <body = idle (int64 trip, bool on, float[a, b, c] value)
                                            => (bool still, float[a, b, c] same) {{
        still = Identity(on)
        same = Identity(value)
    }}>
    share = Mul(late, context)
    output = Add(own, share)
}}
"""


def make_table(width=48):
    table = np.random.default_rng(0).normal(size=(ROWS, width)).astype(np.float32)
    for first, second in SYNONYMS:
        table[IDS[second]] = table[IDS[first]]
    table[IDS[POISON]] = np.nan
    return table


def make_lateon(folder, ids=IDS, width=48):
    """Write the model. Its tokenizer keeps case, and has padding and truncation switched on in its file."""
    pytest.importorskip("onnxruntime")
    folder.mkdir(parents=True, exist_ok=True)
    network = parser.parse_model(_NETWORK)
    network.graph.initializer.append(numpy_helper.from_array(make_table(width), "table"))
    onnx.save(network, folder / "model.onnx")
    names = {at: f"<{at}>" for at in range(max(ids.values()))} | {at: name for name, at in ids.items()}
    tokenizer = Tokenizer(models.WordLevel({name: at for at, name in names.items()}, unk_token="[UNK]"))
    tokenizer.add_tokens([AddedToken(name, normalized=False) for name in ("[Q] ", "[D] ") if name in ids])
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    ends = [(name, ids[name]) for name in ("[CLS]", "[SEP]")]
    tokenizer.post_processor = processors.TemplateProcessing(single="[CLS] $A [SEP]", special_tokens=ends)
    tokenizer.enable_padding(pad_id=PAD, length=64)
    tokenizer.enable_truncation(100)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return folder
