/* What the plan says of a call: its arguments' types, which of them are constants, and whether it gives an order. */

static Argument argument_of(Node *expression) {
    Argument argument = {exprType(expression), exprTypmod(expression), {0, true}, COLUMN};
    if (IsA(expression, Const)) {
        argument.constant = (NullableDatum){((Const *)expression)->constvalue, ((Const *)expression)->constisnull};
        argument.source = CONSTANT;
    } else if (IsA(expression, Param) && ((Param *)expression)->paramkind == PARAM_EXTERN) {
        argument.source = PARAMETER;
    }
    return argument;
}

static void set_arguments(Call *call, List *expressions, int count) {
    Argument *arguments = palloc(count * sizeof(Argument));
    for (int i = 0; i < count; i++) {
        Node *expression = list_nth(expressions, i);
        arguments[i] = argument_of(IsA(expression, TargetEntry) ? (Node *)((TargetEntry *)expression)->expr : expression);
    }
    call->arguments = arguments;
    call->count = count;
}

static FuncExpr *expression_of(FunctionCallInfo fcinfo, const char *function) {
    Node *expression = fcinfo->flinfo->fn_expr;
    if (!expression || !IsA(expression, FuncExpr))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("%s must be called by its name; for an operator, wrap it in a SQL function", function));
    return (FuncExpr *)expression;
}

static void refuse_variadic(bool is_array, const char *function) {
    if (is_array)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("%s cannot take a VARIADIC array; list its arguments", function));
}

static Call plain_call(FunctionCallInfo fcinfo, const char *function) {
    FuncExpr *expression = expression_of(fcinfo, function);
    Call call = {.function = function, .result = expression->funcresulttype, .result_modifier = -1};
    TupleDesc columns;
    refuse_variadic(expression->funcvariadic, function);
    set_arguments(&call, expression->args, list_length(expression->args));
    if (call.result == RECORDOID && get_call_result_type(fcinfo, NULL, &columns) == TYPEFUNC_COMPOSITE)
        call.result_modifier = BlessTupleDesc(columns)->tdtypmod;
    call.may_read_zone = func_volatile(expression->funcid) != PROVOLATILE_IMMUTABLE;
    return call;
}

/* The last step of a parallel plan has only a column of states. The call that made them lies further down. */
static Aggref *partial_call(Aggref *last, Plan *plan) {
    Expr *source = linitial_node(TargetEntry, last->args)->expr;
    while (IsA(source, Var) && ((Var *)source)->varno == OUTER_VAR) {
        plan = IsA(plan, Append)        ? linitial(((Append *)plan)->appendplans)
               : IsA(plan, MergeAppend) ? linitial(((MergeAppend *)plan)->mergeplans)
                                        : outerPlan(plan);
        TargetEntry *column = plan ? get_tle_by_resno(plan->targetlist, ((Var *)source)->varattno) : NULL;
        if (!column)
            return NULL;
        source = column->expr;
    }
    return IsA(source, Aggref) ? (Aggref *)source : NULL;
}

static bool is_step_of(Oid step, Oid aggregate) {
    HeapTuple row = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));
    if (!HeapTupleIsValid(row))
        return false;
    Form_pg_aggregate steps = (Form_pg_aggregate)GETSTRUCT(row);
    bool is_its = step == steps->aggtransfn || step == steps->aggmtransfn || step == steps->aggminvtransfn ||
                  step == steps->aggfinalfn;
    ReleaseSysCache(row);
    return is_its;
}

static bool have_same_types(List *a, List *b) {
    ListCell *x, *y;
    forboth(x, a, y, b) if (exprType(lfirst(x)) != exprType(lfirst(y))) return false;
    return list_length(a) == list_length(b);
}

/* A window does not tell a step which of its calls it serves, so this keeps what all that it could serve agree on. */
static void learn_from_window(Call *call, WindowAggState *window, Oid step, List *typed) {
    Argument *arguments = (Argument *)call->arguments;
    List *first = NIL;
    ListCell *cell;
    foreach (cell, window->funcs) {
        WindowFunc *function = ((WindowFuncExprState *)lfirst(cell))->wfunc;
        if (!function->winagg || !have_same_types(function->args, typed) || !is_step_of(step, function->winfnoid))
            continue;
        for (int i = 0; i < list_length(typed); i++) {
            Argument argument = argument_of(list_nth(function->args, i));
            if (!first)
                arguments[i] = argument;
            else if (!equal(list_nth(first, i), list_nth(function->args, i)))
                arguments[i] = (Argument){argument.type, argument.modifier == arguments[i].modifier ? argument.modifier : -1,
                                          {0, true}, argument.source && arguments[i].source ? PARAMETER : COLUMN};
        }
        first = first ? first : function->args;
    }
    call->has_order = ((WindowAgg *)window->ss.ps.plan)->ordNumCols > 0;
}

/* An aggregate's site serves one run of its query, so a parameter is a constant there, even for a group of no rows. */
static void fix_parameters(Call *call, List *expressions, ParamListInfo values) {
    for (size_t i = 0; values && i < call->count; i++) {
        Param *parameter = (Param *)list_nth_node(TargetEntry, expressions, i)->expr;
        Argument *argument = (Argument *)&call->arguments[i];
        ParamExternData fetched, *value;
        if (argument->source != PARAMETER || parameter->paramid < 1 || parameter->paramid > values->numParams)
            continue;
        value = values->paramFetch ? values->paramFetch(values, parameter->paramid, false, &fetched)
                                   : &values->params[parameter->paramid - 1];
        if (value->ptype == argument->type)
            *argument = (Argument){argument->type, argument->modifier, {value->value, value->isnull}, CONSTANT};
    }
}

static Call aggregate_call(FunctionCallInfo fcinfo, const char *function) {
    FuncExpr *step = expression_of(fcinfo, function);
    List *typed = list_copy_tail(step->args, 1);
    Call call = {.function = function, .result = step->funcresulttype, .result_modifier = -1, .may_read_zone = true};
    Aggref *aggregate = AggGetAggref(fcinfo);
    set_arguments(&call, typed, list_length(typed));
    if (aggregate && DO_AGGSPLIT_COMBINE(aggregate->aggsplit))
        aggregate = partial_call(aggregate, ((PlanState *)fcinfo->context)->plan);
    if (aggregate) {
        refuse_variadic(aggregate->aggvariadic, function);
        set_arguments(&call, aggregate->args, list_length(aggregate->aggargtypes));
        fix_parameters(&call, aggregate->args, ((PlanState *)fcinfo->context)->state->es_param_list_info);
        call.has_order = aggregate->aggorder != NIL;
    } else if (AggCheckCallContext(fcinfo, NULL) == AGG_CONTEXT_WINDOW) {
        learn_from_window(&call, (WindowAggState *)fcinfo->context, step->funcid, typed);
    }
    return call;
}
