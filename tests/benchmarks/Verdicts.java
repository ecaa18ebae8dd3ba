// ANTLR's own verdicts: java Verdicts.java START GRAMMAR [LEXER] < texts parted by NUL. Prints 1 or 0 for each.
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.antlr.v4.runtime.*;
import org.antlr.v4.tool.Grammar;
import org.antlr.v4.tool.LexerGrammar;

public class Verdicts {
    public static void main(String[] arguments) throws Exception {
        String rule = "whole_text_ : " + arguments[0] + " EOF ;\n";
        String source = Files.readString(Path.of(arguments[1])).replaceAll("tokenVocab\\s*=\\s*\\w+\\s*;", "") + "\n" + rule;
        Grammar lexing = arguments.length > 2 ? new LexerGrammar(Files.readString(Path.of(arguments[2]))) : null;
        Grammar grammar = lexing == null ? new Grammar(source) : new Grammar(source, (LexerGrammar) lexing);
        int[] errors = {0};
        BaseErrorListener listener = new BaseErrorListener() {
            @Override
            public void syntaxError(Recognizer<?, ?> r, Object o, int line, int at, String m, RecognitionException e) {
                errors[0]++;
            }
        };
        LexerInterpreter lexer = (lexing == null ? grammar : lexing).createLexerInterpreter(CharStreams.fromString(""));
        ParserInterpreter parser = grammar.createParserInterpreter(new CommonTokenStream(lexer));
        for (Recognizer<?, ?> recognizer : new Recognizer<?, ?>[] {lexer, parser}) {
            recognizer.removeErrorListeners();
            recognizer.addErrorListener(listener);
        }
        parser.setErrorHandler(new BailErrorStrategy());
        for (String text : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\0", -1)) {
            errors[0] = 0;
            try {
                lexer.setInputStream(CharStreams.fromString(text));
                parser.setTokenStream(new CommonTokenStream(lexer));
                parser.parse(grammar.getRule("whole_text_").index);
            } catch (RuntimeException e) {
                errors[0]++;
            }
            System.out.print(errors[0] == 0 ? "1" : "0");
        }
    }
}
