# Times recognition by libmarpa, through its thinnest interface. Standard input is JSON, with symbols as numbers.
use strict;
use warnings;
use JSON::PP;
use List::Util 'min';
use Marpa::R2;
use Time::HiRes 'time';

my $job = decode_json(join '', <STDIN>);
my $grammar = Marpa::R2::Thin::G->new({ if => 1 });
$grammar->symbol_new() for 1 .. $job->{symbols};
$grammar->start_symbol_set($job->{start});
$grammar->rule_new($_->[0], $_->[1]) for @{ $job->{rules} };
$grammar->precompute();
$grammar->throw_set(0);

sub accepts {
    my ($tokens) = @_;
    my $recogniser = Marpa::R2::Thin::R->new($grammar);
    $recogniser->start_input();
    $recogniser->ruby_slippers_set(1);
    for my $token (@$tokens) {
        return 0 if $recogniser->alternative($token, 1, 1);
        $recogniser->earleme_complete();
    }
    my $end = $recogniser->latest_earley_set();
    $recogniser->progress_report_start($end);
    while (my ($rule, $dot, $origin) = $recogniser->progress_item()) {
        last if !defined $rule || $rule < 0;
        return 1 if $dot == -1 && $origin == 0 && $job->{rules}[$rule][0] == $job->{start};
    }
    return 0;
}

my (@seconds, @verdicts);
for (1 .. 3) {
    my $began = time;
    @verdicts = map { accepts($_) } @{ $job->{sentences} };
    push @seconds, time - $began;
}
print encode_json([min(@seconds), \@verdicts]);
