package io.drainer.checkpoint;

import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.time.InstantSource;

/** A store that overrides no default method, as one written for the first release, meets the contract. */
class PlainStoreTest extends CheckpointStoreContract {
    private final CheckpointStore shared = new InMemoryCheckpointStore(InstantSource.system());

    @Override
    protected CheckpointStore openStore() {
        return Reflection.newProxy(CheckpointStore.class, (proxy, method, arguments) -> {
            try {
                return method.isDefault()
                        ? InvocationHandler.invokeDefault(proxy, method, arguments)
                        : method.invoke(shared, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    @Override
    protected boolean storageIsUntouched() {
        return shared.nodes().isEmpty();
    }
}
