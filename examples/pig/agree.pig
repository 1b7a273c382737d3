-- Each line that this stores has a tuple of Pig's own answers and then one of this library's. They should be the same.
-- Run it beside `dist` and flights.tsv, which has these columns of nycflights13.
IMPORT 'dist/pig.pig';

flights = LOAD 'flights.tsv'
    AS (tailnum:chararray, origin:chararray, dest:chararray, dep_delay:int, air_time:double, distance:long);

-- Pig's ABS fails on a null.
each = FOREACH flights GENERATE
    TOTUPLE(CONCAT(origin, '-', tailnum), SIZE(tailnum), SIZE(distance), (dep_delay IS NULL ? NULL : ABS(dep_delay)),
        (air_time IS NULL ? NULL : ABS(air_time - 100.0)), ROUND(air_time / 8.0), SUBSTRING(tailnum, 1, 4), TOKENIZE(CONCAT(origin, ' ', dest))),
    TOTUPLE(pig_concat(origin, '-', tailnum), pig_size(tailnum), pig_size(distance), pig_abs(dep_delay),
        pig_abs(air_time - 100.0), pig_round(air_time / 8.0), pig_substring(tailnum, 1, 4),
        pig_tokenize(pig_concat(origin, ' ', dest)));
STORE each INTO 'rows';

planes = FOREACH (GROUP flights BY tailnum) GENERATE
    TOTUPLE(COUNT(flights.dep_delay), COUNT_STAR(flights), SUM(flights.distance), SUM(flights.air_time),
        AVG(flights.dep_delay), MIN(flights.dest), MAX(flights.dep_delay)),
    TOTUPLE(pig_count(flights.dep_delay), pig_count_star(flights), pig_sum(flights.distance), pig_sum(flights.air_time),
        pig_avg(flights.dep_delay), pig_min(flights.dest), pig_max(flights.dep_delay));
STORE planes INTO 'planes';
