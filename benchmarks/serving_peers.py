"""The plain FastAPI endpoints that `serving.py` times ours against."""

import os
from pathlib import Path
from typing import Any

import pandas as pd
from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()
model, text_columns = pd.read_pickle(Path(os.environ["BENCHMARK_FOLDER"], "lightgbm.pickle"))


class Rows(BaseModel):
    rows: list[dict[str, Any]]


# Both are coroutines, which spares them a thread and makes them as fast as FastAPI allows.
@app.post("/echo")
async def echo(body: Rows) -> Rows:
    return body


@app.post("/lightgbm")
async def lightgbm(body: Rows) -> dict[str, list[Any]]:
    frame = pd.DataFrame(body.rows).astype(dict.fromkeys(text_columns, "category"))
    return {"predictions": model.predict(frame).tolist()}
