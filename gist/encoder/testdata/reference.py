"""Writes reference.jsonl: what Hugging Face's own code makes of the texts below.

    pip install torch transformers
    python reference.py > reference.jsonl

Each line has a model, a text, its tokens, and every eighth element of its vector.
"""

import json

import torch
from transformers import AutoModel, PreTrainedTokenizerFast

MODELS = ["all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"]
TEXTS = [
    "",
    " \t\r\n ",
    "ok",
    "The lodger's moved out, so no. 12 has the spare key now.",
    "DON'T book anything over £80 (or $100 + 5%) — ask me first…",
    "func main() { fmt.Println(`a_b` + x[0]^y|~z) } // src/café.go:12",
    "¿Dónde dejó Íñigo la llave del desván? ¡Qué lío!",
    "Cafe\u0301 or Café, nai\u0308ve or naïve, A\u030angstro\u0308m or \u212bngström",
    "Die Straße in İstanbul ist GROẞ, dıştan bakınca",
    "Tôi bị dị ứng với đậu phộng. Zażółć gęślą jaźń.",
    "ΟΔΥΣΣΕΥΣ και οδυσσεύς; Ёжик живёт в тумане",
    "我对花生过敏，周五（下午３点）去看医生。鑫龘𠀀𫠠\uf900",
    "鍵は隣の人に預けました。ｶﾞｷﾞ ガギ がぎ",
    "열쇠는 이웃집에 있어요 \u1112\u1161\u11ab",
    "المِفْتاح عند الجار، ﷲ \u200fהַמַּפְתֵּחַ אצל השכן",
    "चाबी पड़ोसी के पास है। กุญแจอยู่ที่เพื่อนบ้าน น้ำ",
    "party 🎉🎉 with 👩\u200d👩\u200d👧 and 👍🏽 in 🇪🇸, love❤\ufe0fit 1\ufe0f\u20e3 🫨🫨",
    "odd\u00a0spaces\u2003here\u3000and\u2028there\u200bjoined\u00adsoft\ufeffmark\u202fend\r\nnext",
    "nul\x00bell\x07tab\x0bfeed\x0cdel\x7fnext\x85lost\ufffdprivate\ue000unassigned\u0378end",
    "ﬁne Ⅻ ½ x² ㎏ ™ Ｆｕｌｌ 𝐛𝐨𝐥𝐝 ① \u1fef \u2260",
    "a▁b ▁▁c ##ing #hash ▁",
    "a" * 100 + " " + "b" * 101,
    "pneumonoultramicroscopicsilicovolcanoconiosis 3.14159 2026-03-04T10:00 0xDEADBEEF",
    "We walked along the canal until the rain set in. " * 20,
]

for name in MODELS:
    repository = "sentence-transformers/" + name
    tokenizer = PreTrainedTokenizerFast.from_pretrained(repository)
    model = AutoModel.from_pretrained(repository)
    for text in TEXTS:
        tokens = tokenizer(text, truncation=True, max_length=128)["input_ids"]
        with torch.no_grad():
            mean = model(torch.tensor([tokens])).last_hidden_state[0].mean(dim=0)
        vector = [round(x, 6) for x in (mean / mean.norm())[::8].tolist()]
        print(json.dumps({"model": name, "text": text, "tokens": tokens, "vector": vector}, separators=(",", ":")))
