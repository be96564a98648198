name: Submit a result
description: Paste what the agent copied for you. A withdrawal goes here too.
title: Result
body:
  - type: textarea
    id: result
    attributes:
      label: Your result
      description: >-
        Paste here, and press the button below. If your clipboard has lost it,
        `~/Library/Application\ Support/anefleet/bin/anefleet-agent upload` copies it again.
      placeholder: "-----BEGIN ANEFLEET BUNDLE-----"
      render: text
    validations:
      required: true
  - type: markdown
    attributes:
      value: >-
        What you submit is public, and anyone can reuse it (CC0). This issue shows your GitHub name
        beside it, and git history keeps a run even if you withdraw it. An answer comes here in a
        few minutes.
