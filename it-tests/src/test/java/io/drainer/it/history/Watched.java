package io.drainer.it.history;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An object of a source, sink or store, behind the proxy through which a process calls it.
 *
 * @param ofFurtherLane whether it is a lane other than the first, or works through one
 */
record Watched(Calls calls, Object target, boolean ofFurtherLane) implements InvocationHandler {
    <T> T as(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
        Object[] arguments = given == null ? new Object[0] : given.clone();
        boolean further = ofFurtherLane || Invocation.opensLane(method);
        for (int index = 0; index < arguments.length; index++) {
            Watched argument = behind(arguments[index]);
            if (argument != null) {
                further |= argument.ofFurtherLane;
                arguments[index] = argument.target;
            } else if (arguments[index] instanceof List<?> list && !list.isEmpty() && behind(list.get(0)) != null) {
                arguments[index] =
                        list.stream().map(each -> behind(each).target).toList();
            }
        }
        return calls.make(new Invocation(target, method, arguments, further));
    }

    private static @Nullable Watched behind(@Nullable Object object) {
        return object instanceof Proxy && Proxy.getInvocationHandler(object) instanceof Watched watched
                ? watched
                : null;
    }
}
