"""Times ONNX Runtime on one thread, on the cases of BenchmarkEncode in gist/encoder.

    pip install onnxruntime huggingface_hub
    python bench/encoder/onnx_runtime.py

The time leaves out tokenizing and pooling, which BenchmarkEncode includes.
"""

import time

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), options)

for name, texts, tokens in [("prompt", 1, 24), ("long", 1, 128), ("backlog", 32, 24)]:
    ids = numpy.random.default_rng(1).integers(2000, 20000, (texts, tokens))
    inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
    session.run(None, inputs)
    start, runs = time.process_time(), 0
    while (elapsed := time.process_time() - start) < 1:
        session.run(None, inputs)
        runs += 1
    print(f"{name:8} {elapsed / runs * 1000:6.2f} ms {texts * tokens * runs / elapsed:7.0f} tokens/s")
