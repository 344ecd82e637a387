title: "How the weights of zh_eventx are made"
description: >-
  `spacy project run all . --vars.corpora FOLDER` goes from the public corpora to zh_eventx/model.
  `news` does the same for the components on the shared encoder, and keeps the others as they are.
  It needs `pip install "../..[recipe]"`. See ../../docs/rebuilding.md.

vars:
  corpora: "corpora"
  processes: 2
  # Overrides for every training run, such as "--training.max_steps 2" to try the whole recipe.
  overrides: ""
  # Options for the distillation, such as "--student-minutes 60" on a slower GPU.
  distil: ""

directories: ["corpus", "training"]

workflows:
  all: [convert, words, syntax, background, finance-teachers, finance, begin, distil, final, triggers, link-corpus, links, tellings, records, assemble, tune]
  news: [convert, words, keep, begin, distil, final, triggers, link-corpus, links, tellings, records, assemble, tune]

commands:
  - name: convert
    help: "Convert the public corpora, join our labels to their text, and map FewFC and CEC to our types"
    script:
      - 'python scripts/convert_corpora.py "${vars.corpora}" corpus'
      - 'python scripts/join_labels.py "${vars.corpora}" corpus/news'
      - "python scripts/map_labels.py corpus"
    deps: ["${vars.corpora}", labels, scripts/map_labels.py]
    outputs: [corpus/news, corpus/cec, corpus/fewfc, corpus/chfinann, corpus/mapped]

  - name: words
    help: "Train the word vectors"
    script: ["python scripts/make_words.py training/words.npz corpus/news/articles.jsonl corpus/news/train/news.jsonl"]
    deps: [corpus/news/articles.jsonl]
    outputs: [training/words.npz]

  - name: keep
    help: "Take the tagger, the parser and finance_events from the shipped pipeline"
    script: ["python scripts/keep_components.py zh_eventx/model training"]
    deps: [zh_eventx/model]
    outputs: [training/syntax/model, training/finance_events/model]

  - name: syntax
    help: "Train the character tagger and parser on what zh_core_web_sm, which must be installed, says"
    script:
      - 'python scripts/tdt_texts.py "${vars.corpora}/chinese_tdt" corpus/tdt.jsonl'
      - "python scripts/make_syntax_corpus.py corpus/syntax corpus/fewfc/train/fewfc.jsonl corpus/cec/train/cec.jsonl corpus/cec/train/ceec.jsonl corpus/tdt.jsonl corpus/chfinann/train/chfinann.jsonl"
      - "python -m eventx_spacy train-component configs/syntax.cfg --output training/syntax ${vars.overrides}"
    deps: [configs/syntax.cfg, corpus/fewfc, corpus/cec, corpus/chfinann]
    outputs: [corpus/tdt.jsonl, training/syntax/model]

  - name: background
    help: "Write the text that has no financial event"
    script: ["python scripts/make_background.py corpus"]
    deps: [corpus/tdt.jsonl, corpus/fewfc, corpus/cec, corpus/chfinann]
    outputs: [corpus/quiet_events.jsonl]

  - name: finance-teachers
    help: "Train three table taggers on FewFC, two compact ones and BERT, and have them label remixes"
    script:
      - "python -m eventx_spacy train-component configs/finance_first.cfg --output training/finance_first ${vars.overrides}"
      - "python -m eventx_spacy train-component configs/finance_second.cfg --output training/finance_second ${vars.overrides}"
      - "python -m eventx_spacy train-component configs/finance_bert.cfg --output training/finance_bert ${vars.overrides}"
      - "python scripts/remix_texts.py corpus/remixed.jsonl corpus/fewfc/train/fewfc.jsonl training/syntax/model corpus/chfinann/train/chfinann.jsonl corpus/tdt.jsonl corpus/cec/train/cec.jsonl corpus/cec/train/ceec.jsonl"
      - "python scripts/teach.py corpus/taught.jsonl corpus/remixed.jsonl training/finance_bert/model=0.5 training/finance_second/model=0.3 training/finance_first/model=0.2"
    deps: [configs/finance_first.cfg, configs/finance_second.cfg, configs/finance_bert.cfg, corpus/fewfc, corpus/quiet_events.jsonl, training/syntax/model]
    outputs: [corpus/taught.jsonl, training/finance_second/model]

  - name: finance
    help: "Train finance_events on FewFC and on its teachers' labels"
    script: ["python -m eventx_spacy train-component configs/finance_events.cfg --output training/finance_events ${vars.overrides}"]
    deps: [configs/finance_events.cfg, corpus/taught.jsonl, training/finance_second/model]
    outputs: [training/finance_events/model]

  - name: begin
    help: "Make the student: the shared encoder, and the four networks that are distilled with it"
    script: ["python -m eventx_spacy train-component configs/begin.cfg --output training/begin ${vars.overrides}"]
    deps: [configs/begin.cfg, corpus/news, corpus/mapped, training/words.npz, training/syntax/model]
    outputs: [training/begin/model]

  - name: distil
    help: "Fine-tune BERT on the labels, and have the student imitate it on unlabelled text. Needs a GPU"
    script:
      - "python scripts/make_passages.py corpus"
      - "python scripts/distil training/begin/model training/syntax/model corpus training/distilled ${vars.distil}"
    deps: [scripts/distil, corpus/news, corpus/mapped, training/begin/model]
    outputs: [training/distilled]

  - name: final
    help: "Finish news_triggers, with its CRF, and news_arguments on the labels"
    script:
      - "python -m eventx_spacy train-component configs/final.cfg --output training/final --processes ${vars.processes} ${vars.overrides}"
    deps: [configs/final.cfg, corpus/news, training/distilled, training/syntax/model]
    outputs: [training/final/model]

  - name: triggers
    help: "Teach news_triggers that an announcement's headings and stock formulas are no events"
    script:
      - "python scripts/make_formulas.py corpus"
      - "python -m eventx_spacy train-component configs/triggers.cfg --output training/triggers ${vars.overrides}"
    deps: [configs/triggers.cfg, scripts/make_formulas.py, corpus/news, corpus/chfinann, training/final/model]
    outputs: [training/triggers/model]

  - name: link-corpus
    help: "Put the gold links and fills on events as they are found"
    script: ["python scripts/make_link_corpus.py corpus training/distilled"]
    deps: [corpus/news, corpus/cec, training/distilled, scripts/make_link_corpus.py]
    outputs: [corpus/links]

  - name: links
    help: "Finish the temporal linker and the causal tagger"
    script: ["python -m eventx_spacy train-component configs/links.cfg --output training/links --processes ${vars.processes} ${vars.overrides}"]
    deps: [configs/links.cfg, corpus/links, training/distilled]
    outputs: [training/links/model]

  - name: tellings
    help: "Train coreference and the filler"
    script: ["python -m eventx_spacy train-component configs/tellings.cfg --output training/tellings --processes ${vars.processes} ${vars.overrides}"]
    deps: [configs/tellings.cfg, corpus/links, training/distilled]
    outputs: [training/tellings/model]

  - name: records
    help: "Set ChFinAnn's kind of record out in tables and short notices, and train record_decoder"
    script:
      - "python scripts/make_notices.py corpus"
      - "python -m eventx_spacy train-component configs/record_decoder.cfg --output training/record_decoder --processes ${vars.processes} ${vars.overrides}"
    deps: [configs/record_decoder.cfg, labels/notices.yml, scripts/make_notices.py, corpus/chfinann, corpus/news, training/distilled]
    outputs: [training/record_decoder/model]

  - name: assemble
    help: "Join the components as one pipeline"
    script: ["python scripts/assemble.py training training/assembled"]
    deps: [labels, training/syntax/model, training/finance_events/model, training/final/model, training/triggers/model, training/links/model, training/tellings/model, training/record_decoder/model]
    outputs: [training/assembled]

  - name: tune
    help: "Calibrate the scores and choose the thresholds on dev, and write the shipped pipeline"
    script: ["python scripts/tune.py training/assembled corpus zh_eventx/model"]
    deps: [training/assembled, corpus/news/dev, corpus/cec/dev, corpus/chfinann/dev, scripts/tune.py]
    outputs: [zh_eventx/model]
