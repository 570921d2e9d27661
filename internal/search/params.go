package search

type params struct{ otherRead, otherWrite, opposite, wSubject, wPath, wHeadline, wName, wTags, wArguments, wValues, wDescription, b, k, floor, synonym, split, prefix, typo, join, verb, otherVerb, ceiling, subject, headline, detour, guess, personal float32 }

var P = params{0.85, 0.75, 0.55, 2, 1, 2, 1, 0.7, 0.5, 0.6, 0.5, 0.5, 1.2, 1, 0.65, 0.7, 0.4, 0.7, 0.8, 0.4, 0.8, 1.2, 0.5, 0.4, 0.3, 0.6, 1.2}
