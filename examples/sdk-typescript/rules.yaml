- when: What is the capital of (?P<country>\w+)
  say: "{{ country }}? Lisbon."
