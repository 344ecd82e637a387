title: "eventx: train an event extractor"
description: >-
  `spacy project run all` takes a labelled corpus to an installable pipeline. Set `corpus` and
  `format` below, or pass `. --vars.corpus PATH --vars.format NAME`.
  See docs/training.md.

vars:
  # Your data: a file or a folder, in any format of `eventx convert --from`.
  corpus: "assets/sample.jsonl"
  format: "eventx"
  split: "80/10/10"
  # What doccano's offsets count: utf-16, code-points or graphemes.
  offsets: "utf-16"
  # A folder of configs/: compact, shared or transformer; or auto, which suits the base.
  encoder: "auto"
  gpu_id: -1
  # The pipeline to start from and extend: auto (zh_eventx for Chinese), none, a name or a folder.
  base: "auto"
  # Whether the trained pipeline also finds the types of the base: keep, or drop.
  base_types: "keep"
  epochs: 20
  # If not 0, this many steps for each component, in place of `epochs`.
  steps: 0
  # The wheel is called <language>_<name>, such as zh_my_events.
  name: "my_events"
  version: "0.1.0"

directories: ["corpus", "metrics", "packages", "training"]

workflows:
  all: [convert, check, train, evaluate, package]

commands:
  - name: convert
    help: "Convert the corpus, and split it by document"
    script:
      - 'python -m eventx_spacy convert --from ${vars.format} "${vars.corpus}" --offsets ${vars.offsets} --split ${vars.split} --output corpus/own'
    deps: ["${vars.corpus}"]
    outputs: ["corpus/own"]

  - name: check
    help: "Count the labels, and find what would spoil training"
    script: ["python -m eventx_spacy check corpus/own"]
    deps: ["corpus/own"]

  - name: train
    help: "Train the components that the corpus has labels for"
    script:
      - 'python -m eventx_spacy train corpus/own --output training/own --configs ${vars.encoder} --base "${vars.base}" --base-types ${vars.base_types} --epochs ${vars.epochs} --steps ${vars.steps} --gpu-id ${vars.gpu_id}'
    deps: ["corpus/own", "configs"]
    outputs: ["training/own/model"]

  - name: evaluate
    help: "Score the test split, by type and role"
    script:
      - "python -m eventx_spacy evaluate corpus/own/test.jsonl --model training/own/model --gold-types-only --output metrics/test.json --gpu-id ${vars.gpu_id}"
    deps: ["corpus/own", "training/own/model"]
    outputs: ["metrics/test.json"]

  - name: package
    help: "Build a wheel of the trained pipeline"
    script:
      - "python -m eventx_spacy package training/own/model --name ${vars.name} --version ${vars.version} --output packages"
    deps: ["training/own/model"]
    outputs: ["packages"]
