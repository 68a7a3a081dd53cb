# Checks of our own, beside those in .clang-tidy. They need version 22 or later.
InheritParentConfig: true
Checks: custom-*
CustomChecks:
  - Name: comma
    Query: >
      match binaryOperator(hasOperatorName(","), unless(isInTemplateInstantiation()), unless(hasParent(forStmt()))).bind("it")
    Diagnostic: [{BindName: it, Level: Warning, Message: "write each step as a statement of its own"}]
  - Name: conditional-statement
    Query: >
      match conditionalOperator(unless(isInTemplateInstantiation()),
      anyOf(hasType(voidType()), hasParent(stmt(anyOf(compoundStmt(), exprWithCleanups(hasParent(compoundStmt()))))))).bind("it")
    Diagnostic: [{BindName: it, Level: Warning, Message: "write this as if and else"}]
