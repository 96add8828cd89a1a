# Doxygen's input filter, for sed -Ez. It marks a plain comment with a declaration directly beneath
# it as documentation that holds no markup. Every line keeps its number.
s,\n/\*(([^*]|\*+[^*/])*)\*/(\n[^\n]),\n/** \\verbatim \1 \\endverbatim */\3,g
