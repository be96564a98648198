name: The agent failed on my Mac
description: Send the agent's own diagnosis. We turn it into a test of your Mac's chip and macOS.
body:
  - type: markdown
    attributes:
      value: |
        Run this in Terminal. It sends nothing, and copies its report to the clipboard.

        ```sh
        ~/Library/Application\ Support/anefleet/bin/anefleet-agent doctor --json | pbcopy
        ```

        The report names your chip, model and macOS build, and what Apple's libraries answered.
        It holds no serial number, user name or host name. This issue is public, so do read it first.
  - type: textarea
    id: doctor
    attributes:
      label: Output of `doctor --json`
      description: If the agent does not start at all, paste the message that you get instead.
      render: json
    validations:
      required: true
  - type: textarea
    id: what-happened
    attributes:
      label: What you ran, and what it printed
      description: Unlike the report, this can hold your user name in a path. Feel free to blank it.
      render: text
    validations:
      required: true
  - type: dropdown
    id: origin
    attributes:
      label: How you got the agent
      options:
        - install.sh
        - A download in a browser
        - Built from source
    validations:
      required: true
