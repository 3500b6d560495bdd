# Warranty cases, in German. Model-written.
- id: garantie-01
  system: &regel >-
    Du prüfst Garantiefälle. Ein Fall wird genehmigt, wenn das Gerät höchstens 24 Monate alt ist und keinen
    Wasserschaden hat. Sonst wird er abgelehnt. Antworte auf Deutsch, in höchstens drei kurzen Schritten.
  input: Entscheide diesen Fall.
  facts: {kunde: Elsa Berg, stadt: Kassel, alter_monate: 8, wasserschaden: false}
  choices: [genehmigt, abgelehnt]
  expected: genehmigt

- id: garantie-02
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Yusuf Demir, stadt: Bremen, alter_monate: 30, wasserschaden: false}
  choices: [genehmigt, abgelehnt]
  expected: abgelehnt

- id: garantie-03
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Kate Doyle, stadt: Ulm, alter_monate: 10, wasserschaden: true}
  choices: [genehmigt, abgelehnt]
  expected: abgelehnt

- id: garantie-04
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Ivo Marin, stadt: Kassel, alter_monate: 18, wasserschaden: false}
  choices: [genehmigt, abgelehnt]
  expected: genehmigt

- id: garantie-05
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Nina Petrov, stadt: Bremen, alter_monate: 41, wasserschaden: false}
  choices: [genehmigt, abgelehnt]
  expected: abgelehnt

- id: garantie-06
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Sam Reyes, stadt: Ulm, alter_monate: 3, wasserschaden: false}
  choices: [genehmigt, abgelehnt]
  expected: genehmigt

- id: garantie-07
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Ada Kowalski, stadt: Kassel, alter_monate: 20, wasserschaden: true}
  choices: [genehmigt, abgelehnt]
  expected: abgelehnt

- id: garantie-08
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Wen Zhao, stadt: Bremen, alter_monate: 14, wasserschaden: false}
  choices: [genehmigt, abgelehnt]
  expected: genehmigt

- id: garantie-09
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Omar Haddad, stadt: Ulm, alter_monate: 36, wasserschaden: true}
  choices: [genehmigt, abgelehnt]
  expected: abgelehnt

- id: garantie-10
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Lucia Ferro, stadt: Kassel, alter_monate: 22, wasserschaden: false}
  choices: [genehmigt, abgelehnt]
  expected: genehmigt

- id: garantie-11
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Tom Beck, stadt: Bremen, alter_monate: 27, wasserschaden: false}
  choices: [genehmigt, abgelehnt]
  expected: abgelehnt

- id: garantie-12
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Priya Nair, stadt: Ulm, alter_monate: 6, wasserschaden: false}
  choices: [genehmigt, abgelehnt]
  expected: genehmigt

- id: garantie-13
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Jon Lindqvist, stadt: Kassel, alter_monate: 5, wasserschaden: true}
  choices: [genehmigt, abgelehnt]
  expected: abgelehnt

- id: garantie-14
  system: *regel
  input: Entscheide diesen Fall.
  facts: {kunde: Mara Okafor, stadt: Bremen, alter_monate: 11, wasserschaden: false}
  choices: [genehmigt, abgelehnt]
  expected: genehmigt
